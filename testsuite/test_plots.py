"""Users' text in pictures, with the gnuplot that is on the PATH."""

import shutil
import xml.etree.ElementTree

import pytest

from run_support import PAPIRTS
from support import run

pytestmark = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is not installed")

NAMES = ["'new", "a''b'", "'", "\\'@x `touch ran` \"", "#1 &#x41; <b> &#x", "\\U+221E a\\nb\\", "50%s_{x}^2; $1"]


def texts_in(picture):
    """Without the word joiners, which take no room."""
    return {text.replace("\u2060", "") for text in xml.etree.ElementTree.parse(picture).getroot().itertext()}


@pytest.mark.parametrize("name", NAMES)
def test_the_names_of_sets_and_programs_stay_text(tmp_path, name):
    for folder in "old", name:
        run(PAPIRTS, "bench", "--flags=-ao", "--repeats=1", f"--output={folder}", f"--name={name}.", "true",
            cwd=tmp_path)
    run(PAPIRTS, "compare", "old", name, "--metric=total:cpu-time-ns", "--plot=p.svg", cwd=tmp_path)
    assert {name, f"{name}."} <= texts_in(tmp_path / "p.svg") and not (tmp_path / "ran").exists()
