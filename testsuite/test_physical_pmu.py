"""Known loops and patterns on this machine's PMU, if it has one. The same checks run on the simulator, which shows
that the programs and the bounds are sound."""

import functools
import platform

import pytest

from pmu.known_loops import SCENES, account, assert_charged
from pmu_support import fake_pmu
from support import ROOT, compile_c, has_hardware_counters, measure, needs_simulator, run

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"),
                                reason="the loops of known length are for x86-64 and arm64")

needs_pmu = pytest.mark.skipif(not has_hardware_counters(), reason="this machine has no PMU; see make test-pmu")
each_source = pytest.mark.parametrize("source", [
    pytest.param("papi", marks=needs_pmu), pytest.param("perf", marks=needs_pmu),
    pytest.param("sim", marks=needs_simulator),
])

UNIT = 20_000_000
STEPS = 1_000_000
PATTERNS = ["small ring", "large ring", "one-way branch", "random branch", "random call"]
FAULTS_OF_THE_MACHINE = ["hybrid", "shared the counters", "never got a turn"]

# The type and config of the kernel's generic event for each of ours. The last two have none. A virtual PMU that counts
# level 1 misses offers more than the few events of its architecture, so those stand in.
L1D_READ_MISSES = 3, 0x10000
KERNELS_EVENTS = {
    "instructions": (0, 1), "branches": (0, 4), "branch-misses": (0, 5),
    "l1d-accesses": (3, 0), "l1d-misses": L1D_READ_MISSES, "dtlb-misses": (3, 0x10003),
    "l2-misses": L1D_READ_MISSES, "indirect-branch-misses": L1D_READ_MISSES,
}

# Events for each step: at least, at most. Page walks and speculation add to what the program asks for.
BOUNDS = {
    "l1d-accesses": {"small ring": (0.9, 2)},
    "l1d-misses": {"small ring": (0, 0.05), "large ring": (0.8, 8)},
    "l2-misses": {"small ring": (0, 0.05), "large ring": (0.4, 8)},
    "dtlb-misses": {"small ring": (0, 0.05), "large ring": (0.4, 4)},
    "branches": {"one-way branch": (1.5, 3.5), "random call": (2.5, 12)},
    "branch-misses": {"one-way branch": (0, 0.05), "random branch": (0.3, 1), "random call": (0.3, 1.5)},
    "indirect-branch-misses": {"random branch": (0, 0.05), "random call": (0.3, 1.5)},
}


@functools.cache
def program(name):
    return compile_c(ROOT / "testsuite" / "pmu" / f"{name}.c", "-Wl,-z,now")


def kernels_count(event, *command, env):
    counter = compile_c(ROOT / "testsuite" / "pmu" / "kernel_count.c", library=False)
    return int(run(counter, *KERNELS_EVENTS[event], *command, env=env).stdout.split()[-1])


def measure_or_skip(source, event, name, *arguments, env=None):
    """Skips if the machine does not let this source count this event all the time. A count of 0 is the
    machine's fault only if the kernel's own is 0 too."""
    flags = f"--papi-source={source} -a+{event}"
    if source != "sim":
        probe = run(program("loops"), "one-thread", 2, "+RTS", *flags.split(), status=None, env=env)
        if probe.returncode == 2 and "cannot count" in probe.stderr:
            pytest.skip(probe.stderr.strip())
    report, _ = measure(program(name), flags, *arguments, env=env)
    described = report["events"][event]
    reason = described.get("reason", "") if source != "sim" else ""
    if "at 0" in reason:
        theirs = kernels_count(event, program(name), *arguments, env=env)
        assert theirs == 0, f"{event}: the kernel counted {theirs}, but papirts says: {reason}"
        pytest.skip(f"{event}: {reason}")
    if any(cause in reason for cause in FAULTS_OF_THE_MACHINE):
        pytest.skip(f"{event}: {reason}")
    assert described["source"] == source
    return report


@pytest.mark.parametrize("fault, event, cause", [
    ({"zero": "all"}, "instructions", "at 0"), ({"zero": "most"}, "l1d-misses", "at 0"),
    ({"missing": "most"}, "l1d-misses", "cannot count"),
])
def test_a_virtual_pmu_that_lacks_an_event_is_a_reason_to_skip(tmp_path, fault, event, cause):
    environment = fake_pmu(tmp_path, **fault)
    with pytest.raises(pytest.skip.Exception, match=cause):
        measure_or_skip("perf", event, "loops", "one-thread", 1000, env=environment)


def test_a_zero_where_the_kernel_counts_is_a_failure(tmp_path):
    environment = fake_pmu(tmp_path, zero="151")  # the raw code that papirts uses, but not the generic event
    with pytest.raises((AssertionError, pytest.skip.Exception), match="the kernel counted [1-9]"):
        measure_or_skip("perf", "l1d-misses", "loops", "one-thread", 1000, env=environment)


@each_source
@pytest.mark.parametrize("scene", SCENES)
def test_each_phase_is_charged_its_loops(source, scene):
    unit = UNIT // 1000 if scene == "many-collections" else UNIT
    report = measure_or_skip(source, "instructions", "loops", scene, unit)
    assert_charged(report, scene, unit, status="simulated" if source == "sim" else "exact")


@each_source
@pytest.mark.parametrize("event", BOUNDS)
def test_patterns_cause_the_events_that_they_must(source, event):
    report = measure_or_skip(source, event, "patterns", STEPS)
    assert report["events"][event]["status"] in ("exact", "simulated"), report["events"][event]
    for pattern, (least, most) in BOUNDS[event].items():
        assert least <= account(report, PATTERNS.index(pattern))["counts"][event] / STEPS <= most, pattern
