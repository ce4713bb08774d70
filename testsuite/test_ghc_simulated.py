"""A GHC program that restarts under the simulator is the same program, and its counts repeat."""

import pytest

from ghc_support import assert_same_collections, link, measure_with_ghc, needs_ghc, work
from simulator_support import WITHOUT_REP
from support import count, measure, needs_simulator, run, without_hardware

pytestmark = [needs_ghc, needs_simulator]

SIMULATE = "-a1 --papi-source=sim"


@without_hardware
def test_dash_a1_simulates_where_there_are_no_counters():
    result = run(work(), "alone", 20000, "+RTS", "-sstderr", "-a1", "-RTS")
    summary = result.stderr.split("Productivity")[1]
    assert result.stdout == "20000\n"
    assert all(word in summary for word in ("simulated", "l1d-misses", "Mutator", "Gen 0", "Gen 1"))


def test_the_program_sees_the_same_name_arguments_environment_and_input(tmp_path):
    (tmp_path / "alias").symlink_to(work())
    command = ["alias", "echo", "two words", "", "é"]
    options = dict(env={"GHCRTS": "-A2m -ao", "PATH": f"{tmp_path}:/usr/bin:/bin"}, input="some\ninput", status=3)
    native = run(*command, **options)
    simulated = run(*command, "+RTS", *SIMULATE.split(), **options)
    assert "simulated" in simulated.stderr and "simulated" not in native.stderr
    assert simulated.stdout == native.stdout
    assert simulated.stdout.startswith('"alias"\n["two words",""') and simulated.stdout.endswith("some\ninput")


def test_two_runs_without_the_timer_agree():
    first, second = (measure(work(), f"{SIMULATE} -V0", "alone", 50000)[0] for _ in range(2))
    for phase in ("mutator", "gc"):
        for event in ("instructions", "l1d-accesses", "l1d-misses"):
            assert count(first, phase, event) > 0
            assert count(first, phase, event) == pytest.approx(count(second, phase, event), rel=1e-4)


@pytest.mark.parametrize("options, flags", [("", ""), ("-threaded", "-N2"), ("-threaded", "-xn")])
def test_collections_equal_those_of_ghc(options, flags):
    report, statistics, _ = measure_with_ghc(work(*options.split()), f"{SIMULATE} {flags}", "churn", 10000)
    assert_same_collections(report, statistics)
    assert report["events"]["l1d-misses"]["status"] == "simulated"


def cachegrinds_counts(folder, *command):
    """With the simulator's default level 1 cache."""
    run("valgrind", "--tool=cachegrind", "--cache-sim=yes", "--vex-guest-chase=no", "--I1=32768,8,64",
        "--D1=32768,8,64", "--LL=1048576,16,64", f"--cachegrind-out-file={folder}/counts", *command, env=WITHOUT_REP)
    lines = dict(line.split(":", 1) for line in (folder / "counts").read_text().splitlines()
                 if line.startswith(("events:", "summary:")))
    theirs = dict(zip(lines["events"].split(), map(int, lines["summary"].split())))
    return {"instructions": theirs["Ir"], "l1d-accesses": theirs["Dr"] + theirs["Dw"],
            "l1d-misses": theirs["D1mr"] + theirs["D1mw"]}


@pytest.mark.parametrize("options", ["", "-threaded"])
def test_totals_equal_those_of_cachegrind(options, tmp_path):
    """With a parallel or concurrent collector, two runs would not do the same work."""
    program = work(*options.split())
    report, _ = measure(program, f"{SIMULATE} -V0", "alone", 50000, env=WITHOUT_REP)
    for event, theirs in cachegrinds_counts(tmp_path, program, "alone", 50000, "+RTS", "-V0").items():
        assert count(report, "total", event) == pytest.approx(theirs, rel=0.02), event


def test_c_code_before_hs_init_runs_once():
    report, result = measure(link("c_main.c", "-threaded"), SIMULATE, "hs_init_with_rtsopts", 20000)
    assert result.stdout == "before hs_init\n20000\n3 arguments, 0 collections\n"
    assert report["events"]["l1d-misses"]["status"] == "simulated"
    assert count(report, "gc", "l1d-misses") > 0
