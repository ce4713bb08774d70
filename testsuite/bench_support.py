"""What the tests of papirts bench share."""

import json

from run_support import PAPIRTS
from support import run

ONCE = "--flags=-ao", "--repeats=1"
SIMULATED = "--flags=-a+instructions --papi-source=sim"


def results(folder):
    """The stored runs by their paths, without the timed ones and those of a job that was replaced."""
    top = folder / "results"
    return {str(path.relative_to(top)): json.loads(path.read_text()) for path in top.rglob("*.json")
            if not any(part.startswith(("timed", ".replaced")) for part in path.relative_to(top).parts[:-1])}


def build_c(output, source, *options):
    run("cc", "-x", "c", "-", "-o", output, *options, input=source)


def bench(folder, *arguments, **options):
    return run(PAPIRTS, "bench", *arguments, cwd=folder, **options)


def make_suite(folder, **scripts):
    for name, script in scripts.items():
        (folder / "suite" / name).mkdir(parents=True)
        for file, text in {"benchmark": "fast = 1 2\r\n", f"{name}.faststdout": "1 2\n", f"{name}.stdin": "1 2\n",
                           name: f"#!/bin/sh\n{script}\n"}.items():
            (folder / "suite" / name / file).write_text(text)
        (folder / "suite" / name / name).chmod(0o755)
