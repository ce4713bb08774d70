"""Running an unmodified program under papirts run."""

import json
import tempfile
from pathlib import Path

from support import BUILD, run

PAPIRTS = BUILD / "bin" / "papirts"


def launch(flags, *command, **options):
    """Returns the JSON report and the result."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.json"
        result = run(PAPIRTS, "run", *flags.split(), f"--papi-json={path}", "--", *command, **options)
        return json.loads(path.read_text()), result
