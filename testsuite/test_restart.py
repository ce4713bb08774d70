"""The restart under the simulator: when it happens, and that the program cannot tell."""

import os

import pytest

from pmu_support import fake_pmu, program
from run_support import launch
from support import SIMULATOR, compile_c, count, measure, needs_simulator, run, without_hardware

pytestmark = needs_simulator


@pytest.mark.parametrize("variables", [
    {},
    {"LD_PRELOAD": "libm.so.6", "VALGRIND_LIB": "/elsewhere", "VALGRIND_OPTS": "--nonsense", "LAST": "a=b\nc"},
])
@pytest.mark.parametrize("ending", [0, 7, -15])
def test_the_program_sees_the_same_start_and_ends_the_same(variables, ending):
    def start(*flags):
        return run("a name", "", "two words", "--tool=x", b"\xff", *flags, "last", executable=program("mirror"),
                   input="line\n", env=variables | {"MIRROR_END": ending}, status=ending)
    simulated = start("+RTS", "--papi-source=sim", "-a1", "-RTS")
    assert simulated.stderr.startswith("papirts: --papi-source=sim: simulating")
    assert simulated.stdout == start().stdout


@pytest.mark.parametrize("variables", [{}, {"VALGRIND_LIB": "/elsewhere"}])
def test_a_program_with_its_own_unsetenv_passes_nothing_of_the_restart_on(variables):
    def output(flags):
        lines = launch(flags, "bash", "-c", "sh -c 'echo I am $0'; export -p", env=variables)[1].stdout
        return {line for line in lines.splitlines() if "PAPIRTS_LAUNCH=" not in line}
    simulated = output("-a1 --papi-source=sim")
    assert simulated ^ output("-ao") == set()
    assert "I am sh" in simulated


@pytest.mark.parametrize("flags", ["-ao", "-a1 --papi-source=sim"])
def test_what_another_process_saved_for_its_restart_is_not_applied(flags):
    _, result = measure(program("mirror"), flags, env={"PAPIRTS_SAVED_ARGV0": "another"})
    assert f"\nargument {program('mirror')}\n" in result.stdout


@without_hardware
def test_without_counters_a_preset_is_simulated_and_says_so():
    report, result = measure(program("pages"), "-s -a1 -as -ao")
    first, *rest = result.stderr.splitlines()
    assert "simulating" in first and "slower" in first
    assert "CPU counters (simulated)" in rest[0] and max(map(len, rest)) <= 100
    assert report["events"]["l1d-misses"]["status"] == "simulated"
    assert count(report, "gc", "l1d-misses") == pytest.approx(6600, abs=100)
    assert report["simulation"]["caches"]["l1"] == {"bytes": 32768, "ways": 8, "line-bytes": 64}
    for event in "cpu-time-ns", "page-faults":
        assert report["events"][event]["status"] == "unavailable" and count(report, "total", event) is None
    assert report["events"]["stalls-backend"]["status"] == "simulated"


@without_hardware
@pytest.mark.parametrize("flags", ["-s", "-ao"])
def test_what_the_simulator_cannot_add_to_is_not_simulated(flags):
    report, result = measure(program("pages"), flags)
    assert "simulation" not in report and "simulating" not in result.stderr


def test_a_machine_with_counters_is_not_simulated(tmp_path):
    report, _ = measure(program("pages"), "-a1 -ab", env=fake_pmu(tmp_path, "unknown"))
    assert report["events"]["l1d-misses"]["source"] == "perf"
    assert report["events"]["indirect-branch-misses"]["status"] == "unavailable"


def test_the_geometry_reaches_the_simulator():
    def misses(geometry):
        report, _ = measure(program("mirror"), f"-a1 -a2 -a3 --papi-source=sim --papi-cache={geometry}")
        assert count(report, "total", "l2-accesses") == count(report, "total", "l1d-misses")
        return count(report, "total", "l1d-misses"), count(report, "total", "llc-misses")
    small, large = misses("l1=1k:1"), misses("l1=4m:16")
    assert small[0] > 3 * large[0] and large[0] == pytest.approx(large[1], rel=0.01)


@without_hardware
def test_without_valgrind_the_row_says_why_and_what_to_do(tmp_path):
    (tmp_path / SIMULATOR.name).symlink_to(SIMULATOR)
    environment = {"PAPIRTS_LIBEXEC": tmp_path}
    report, result = measure(program("pages"), "-s -a1", env=environment)
    assert count(report, "mutator", "l1d-misses") is None
    assert "unavailable" in result.stderr and "install valgrind" in report["events"]["l1d-misses"]["reason"]
    assert "install valgrind" in run(program("pages"), "+RTS", "-a1", "--papi-source=sim", env=environment,
                                     status=2).stderr


@without_hardware
def test_the_default_config_does_not_allow_a_restart():
    report, _ = measure(program("mirror"), "-a1", env={"MIRROR_OPTIONS": 0})
    assert "does not allow a restart" in report["events"]["l1d-misses"]["reason"]


def test_a_closed_stderr_does_not_stop_the_restart():
    report, result = measure(program("mirror"), "-a1 --papi-source=sim", preexec_fn=lambda: os.close(2))
    assert "init 0" in result.stdout and count(report, "total", "l1d-misses") > 0


@without_hardware
def test_without_a_temporary_folder_the_program_still_runs():
    report, result = measure(program("mirror"), "-a1", env={"TMPDIR": "/no/such/folder"})
    assert "init 0" in result.stdout and "set TMPDIR" in report["events"]["l1d-misses"]["reason"]


@needs_simulator
def test_a_program_that_starts_papirts_from_a_constructor_is_simulated():
    report, _ = measure(compile_c("init_in_constructor.c"), "-a+instructions --papi-source=sim")
    assert report["events"]["instructions"]["status"] == "simulated"
