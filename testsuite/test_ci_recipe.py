"""The CI recipe of docs/gating.md, as it is printed there, on a repository of two commits."""

import os
import re
import shutil
import textwrap

import pytest

from ghc_support import needs_ghc
from support import BUILD, ROOT, needs_simulator, run

pytestmark = [needs_simulator, pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")]

RECIPE = textwrap.dedent(re.search(r"\n\n((?:    .*\n)+)", (ROOT / "docs/gating.md").read_text())[1])

# The stride changes where it reads, and not one instruction.
STRIDES = ("program.c", "cc -O1 program.c -o program", """
static volatile long cells[1 << 21], stride = %d;
int main(void) {
  long sum = 0;
  for (long step = 0, at = 0; step < 2000000; step++, at = (at + stride) %% (1 << 21))
    sum += cells[at];
  return (int)sum;
}
""")

# A little garbage at the start shifts every later collection.
SHIFTED = ("Main.hs", "papirts-ghc -v0 -O -fforce-recomp Main.hs -o program", """
import qualified Data.IntMap.Strict as Map
main :: IO ()
main = do
  print (length (show [1 .. %d :: Int]))
  print (sum (Map.fromList [(key * 7919 `mod` 1000003, key) | key <- [1 .. 60000 :: Int]]))
""")


def run_recipe(folder, program, before, after, status, head="new"):
    source, command, text = program
    environment = {name: "test" for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME",
                                             "GIT_COMMITTER_EMAIL")}
    environment.update(GIT_CONFIG_GLOBAL=os.devnull, PATH=f"{BUILD}/bin:{os.environ['PATH']}", BASE="old", HEAD=head)
    (folder / "Makefile").write_text(f"program: {source}\n\t{command}\n")
    for tag, value in ("old", before), ("new", after):
        (folder / source).write_text(text % value)
        run("sh", "-c", f"git init -q && git add . && git commit -qm {tag} && git tag {tag}", cwd=folder,
            env=environment)
    return run("sh", "-c", RECIPE, cwd=folder, env=environment, status=status)


def test_slower_reads_with_the_same_instructions_fail(tmp_path):
    errors = run_recipe(tmp_path, STRIDES, 1, 1031, status=1).stderr
    assert "total:cycles of program is up" in errors and "1 passed, 1 failed" in errors


@needs_ghc
def test_a_change_that_only_moves_the_collections_passes(tmp_path):
    assert "2 passed" in run_recipe(tmp_path, SHIFTED, 2100, 0, status=0).stderr


def test_a_checkout_that_fails_stops_it(tmp_path):
    result = run_recipe(tmp_path, STRIDES, 1, 1031, status=None, head="no-such-commit")
    assert result.returncode != 0 and (tmp_path / "before").exists() and not (tmp_path / "after").exists()
