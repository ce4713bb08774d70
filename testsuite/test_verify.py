"""papirts doctor --verify: on a stand-in PMU whose codes have meanings, and on the simulator, which runs the loops."""

import platform
import re
import socket

import pytest

from pmu_support import fake_pmu, need_papi
from support import BUILD, compile_c, needs_simulator, run, without_hardware

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"),
                                reason="the known loops are for x86-64 and arm64")

STEPS = 2**18
MISSING_LOOPS = "past-l2", "memory", "cold-stores"

# An imagined Skylake: what a step of each loop adds to each thing that it can count.
MEANINGS = {
    "cycles": {"multiplies": 24, "nops": 17, "loads": 2, "stores": 4, "in-l2": 21, "past-l2": 70, "memory": 300,
               "cold-stores": 40, "pages": 45, "steady-branch": 4, "random-branch": 14, "calls": 5, "random-calls": 19},
    "instructions": {"multiplies": 10, "nops": 66, "loads": 6, "stores": 6, "in-l2": 8, "past-l2": 8, "memory": 8,
                     "cold-stores": 8, "pages": 8, "steady-branch": 7, "random-branch": 6.5, "calls": 11,
                     "random-calls": 11},
    "loads": {"loads": 4, "in-l2": 1, "past-l2": 1, "memory": 1, "pages": 1, "calls": 1, "random-calls": 1},
    "stores": {"stores": 4, "cold-stores": 1, "calls": 1, "random-calls": 1},
    "l1 misses": {"in-l2": 1.1, "pages": 1.5, **dict.fromkeys(MISSING_LOOPS, 2.1)},
    "l2 writes": {"cold-stores": 1},
    "l2 hits": {"in-l2": 0.9, "pages": 1, "past-l2": 0.02},
    "l2 misses": {"in-l2": 0.1, **dict.fromkeys(MISSING_LOOPS, 1.4)},
    "l3 misses": {"memory": 1.2, "cold-stores": 1.2},
    "branches": {"multiplies": 1, "nops": 1, "loads": 1, "in-l2": 1, "memory": 1, "steady-branch": 2,
                 "random-branch": 2, "calls": 3, "random-calls": 3},
    "taken branches": {"multiplies": 1, "steady-branch": 1, "random-branch": 1.5, "calls": 3, "random-calls": 3},
    "mispredictions": {"random-branch": 0.5, "random-calls": 0.5},
    "conditional mispredictions": {"random-branch": 0.5},
    "indirect mispredictions": {"random-calls": 0.6},
    "front-end stalls": {"random-branch": 3, "calls": 1, "memory": 0.5},
    "back-end stalls": {"multiplies": 20, "memory": 295, "cold-stores": 37, "random-branch": 1},
    "load walks": {"pages": 1, "memory": 0.9},
    "store walks": {"cold-stores": 0.9},
}

# The type and config of each counter, from Intel's tables and the kernel's.
SKYLAKE = {
    "0 0": "cycles", "4 3c": "cycles", "0 1": "instructions", "4 c0": "instructions",
    "4 81d0": "loads", "4 82d0": "stores", "4 151": "l1 misses", "4 e724": "l1 misses", "4 2d1": "l2 hits",
    "4 2724": "l2 misses", "4 4f2e": "l2 misses", "0 2": "l2 misses", "4 412e": "l3 misses", "0 3": "l3 misses",
    "4 c4": "branches", "4 c5": "mispredictions", "4 e489": "indirect mispredictions",
    "4 400019c": "front-end stalls", "4 1a2": "back-end stalls", "4 e08": "load walks", "4 e49": "store walks",
}

# For each event, a code of its own, and something like it that the code might count by mistake.
MISTAKES = {
    "l1d-accesses": ("4 82d0", "loads"), "l1d-misses": ("4 151", "l2 misses"), "l2-accesses": ("4 e724", "l2 writes"),
    "l2-hits": ("4 2d1", "l2 misses"), "l2-misses": ("4 2724", "l3 misses"), "branches": ("4 c4", "taken branches"),
    "branch-misses": ("4 c5", "conditional mispredictions"), "indirect-branch-misses": ("4 e489", "mispredictions"),
    "stalls-frontend": ("4 400019c", "back-end stalls"), "stalls-backend": ("4 1a2", "cycles"),
    "dtlb-misses": ("4 e08", "l2 misses"),
}


def verify(*arguments, **options):
    return run(BUILD / "bin/papirts", "doctor", "--verify", *arguments, **options)


def scripted_pmu(folder, codes, cpu="skl", **settings):
    script = folder / "script"
    script.write_text("".join(f"{code} {loop} {round(amount * STEPS)}\n"
                              for code, meaning in codes.items() for loop, amount in MEANINGS[meaning].items()))
    environment = fake_pmu(folder, cpu, **settings)
    preload = compile_c("scripted_pmu.c", "-shared", "-fPIC", "-ldl", library=False)
    return environment | {"LD_PRELOAD": f"{preload} {environment['LD_PRELOAD']}", "SCRIPTED_PMU": script}


def failures(result):
    return re.findall(r"^  (\S+) through (.*)$", result.stdout, re.MULTILINE)


def test_right_codes_pass_and_the_output_can_be_published(tmp_path):
    need_papi()
    output = verify(env=scripted_pmu(tmp_path, SKYLAKE)).stdout
    assert output.endswith("30 right, 0 wrong, 0 with no counter, 0 not checked.\nPASSED.\n")
    assert "family 6, model 0x5e" in output and platform.release() in output and re.search(r"PAPI +\d+\.\d", output)
    assert output.count("l1d-misses: L1D:REPLACEMENT (0x151)") == 2
    assert "/" not in output and socket.gethostname() not in output.split()


def test_a_code_that_counts_something_similar_fails(tmp_path):
    need_papi()
    result = verify(*MISTAKES, "instructions", env=scripted_pmu(tmp_path, SKYLAKE | dict(MISTAKES.values())), status=1)
    assert failures(result) == [(event, source) for source in ("papi", "perf") for event in MISTAKES]


@pytest.mark.parametrize("event, code, meaning", [
    ("cycles", "0 0", "instructions"), ("instructions", "0 1", "cycles"),
    ("llc-accesses", "0 2", "l3 misses"), ("llc-misses", "0 3", "l1 misses"), ("llc-misses", "0 3", "load walks"),
])
def test_a_generic_event_that_counts_something_else_fails(tmp_path, event, code, meaning):
    result = verify("--source=perf", event, env=scripted_pmu(tmp_path, SKYLAKE | {code: meaning}), status=1)
    assert failures(result) == [(event, "perf")]


def test_a_counter_that_stays_at_zero_fails(tmp_path):
    result = verify("--source=perf", "branch-misses", env=fake_pmu(tmp_path, zero="c5"), status=1)
    assert failures(result) == [("branch-misses", "perf")]


def test_an_event_of_loads_only_is_not_expected_to_count_stores(tmp_path):
    output = verify("--source=perf", "l1d-accesses", env=scripted_pmu(tmp_path, {"3 0": "loads"}, "unknown")).stdout
    assert "L1-dcache-loads (generic 0)" in output


def test_each_core_type_is_checked_with_its_own_code(tmp_path):
    environment = scripted_pmu(tmp_path, {"100 80c5": "indirect mispredictions"}, "adl", hybrid=True)
    result = verify("--source=perf", "indirect-branch-misses", env=environment, status=1)
    assert "(0xebc5)" in result.stdout and failures(result) == [("indirect-branch-misses", "perf on cpu_atom")]


@without_hardware
def test_a_machine_without_counters_does_not_pass():
    output = verify(status=2).stdout
    assert "NOT VERIFIED" in output and "PASSED" not in output and "--source=sim" in output


@needs_simulator
def test_the_simulator_counts_what_the_loops_do():
    result = verify("--source=sim")
    assert "17 right, 0 wrong" in result.stdout and "nothing of hardware" in result.stdout and result.stderr == ""


@pytest.mark.parametrize("argument", ["--source=os", "page-faults", "PAPI_TOT_INS", "l1d-mises"])
def test_what_cannot_be_verified_is_refused(argument):
    assert argument in verify(argument, status=2).stderr
