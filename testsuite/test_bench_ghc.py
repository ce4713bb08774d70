"""papirts bench with Haskell programs: --rts, and leaving the runtime as it is."""

import pytest

from bench_support import ONCE, SIMULATED, bench, results
from ghc_support import PAPIRTS_GHC, needs_ghc
from support import needs_simulator, run

pytestmark = needs_ghc

# Only the runtime's timer finds out that the last line waits in vain.
PARENT = """
import Control.Concurrent
import Control.Exception
import System.Environment
import System.Process
main = do
  getArgs >>= mapM_ callCommand
  (newEmptyMVar >>= takeMVar) `catch` \\BlockedIndefinitelyOnMVar -> return ()
"""


@pytest.fixture(scope="module", name="built")
def build_programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("haskell")
    (folder / "Parent.hs").write_text(PARENT)
    (folder / "Small.hs").write_text("main = print 1\n")
    run(PAPIRTS_GHC, "-threaded", "-rtsopts", "Parent.hs", "-o", "parent", cwd=folder)
    run("ghc", "Small.hs", "-o", "plain", cwd=folder)
    for policy in "all", "none", "ignoreAll":
        run("ghc", f"-rtsopts={policy}", "Parent.hs", "-o", f"plain-{policy}", cwd=folder)
    for policy in "ignoreAll", "some":
        run(PAPIRTS_GHC, f"-rtsopts={policy}", "Small.hs", "-o", policy, cwd=folder)
    return folder


@pytest.mark.parametrize("flags", ["--flags=-ao", pytest.param(SIMULATED, marks=needs_simulator)])
def test_rts_flags_reach_the_program_but_not_its_children(tmp_path, built, flags):
    bench(tmp_path, flags, "--repeats=1", "--timeout=100", "--rts=-A3m", "--rts=-G3",
          f"{built}/parent {built}/plain 'env >seen'")
    settings = results(tmp_path)["parent.1.1.json"]["run"]["settings"]
    assert (settings["-A"], settings["-G"]) == (str(3 << 20), "3") and settings["-V"] != "0"
    assert "GHCRTS" not in (tmp_path / "seen").read_text()


@pytest.mark.parametrize("flags", ["--flags=-ao", pytest.param(SIMULATED, marks=needs_simulator)])
def test_the_same_holds_if_plain_ghc_linked_the_program(tmp_path, built, flags):
    bench(tmp_path, flags, "--repeats=1", "--rts=-G3 -tstatistics --machine-readable",
          f"sh -c 'exec {built}/plain-all {built}/plain \"env >seen\"'")
    assert "gen_2_collections" in (tmp_path / "statistics").read_text()
    assert "GHCRTS=" not in (tmp_path / "seen").read_text()


@pytest.mark.parametrize("own_flags, is_ranked", [("", True), ("+RTS -G2", False)])
def test_a_program_of_plain_ghc_can_be_swept(tmp_path, built, own_flags, is_ranked):
    text = bench(tmp_path, *ONCE, "--budget=0", "--rts=--machine-readable -tstatistics-%v", "--sweep=-G=3,4",
                 f"{built}/plain-all {own_flags}").stdout
    assert ("Smallest within" in text) == is_ranked
    assert ("gen_3_collections" in (tmp_path / "statistics-4").read_text()) == is_ranked  # of the last timed run


def test_rts_flags_add_to_those_of_ghcrts(tmp_path, built):
    bench(tmp_path, *ONCE, "--rts=-A1m -A1.5m -F1.5 -kc33k", f"{built}/parent 'echo $GHCRTS >seen'",
          env={"GHCRTS": "-A16m -G3"})
    settings = results(tmp_path)["parent.1.1.json"]["run"]["settings"]
    assert (settings["-A"], settings["-G"]) == (str(3 << 19), "3")
    assert (tmp_path / "seen").read_text() == "-A16m -G3\n"


def test_a_program_of_the_default_policy_is_measured(tmp_path, built):
    bench(tmp_path, *ONCE, f"{built}/some")
    assert results(tmp_path)["some.1.1.json"]["host"]["name"] == "ghc"


@pytest.mark.parametrize("command, remedy", [
    ("{}/plain", "-rtsopts"), ("{}/plain-none", "-rtsopts"), ("sh -c 'exec {}/plain-none 2>&1'", "-rtsopts"),
    ("{}/plain-ignoreAll", "-rtsopts"), ("sh -c 'exec {}/plain-all +RTS -A1m'", "ran with -A1048576; take out"),
    ("sh -c '{}/plain-all | cat'", "the process that is counted"),
    ("{}/ignoreAll", "-rtsopts"), ("{}/some", "-rtsopts"), ("true", "Haskell program"),
    ("sh -c '{}/parent | cat'", "the process that is counted"),
    ("sh -c 'exec {}/parent +RTS -A1m'", "ran with -A1048576; take out")])
def test_an_rts_flag_without_effect_is_a_failure(tmp_path, built, command, remedy):
    assert remedy in bench(tmp_path, *ONCE, "--rts=-A3m", command.format(built), status=2).stderr
