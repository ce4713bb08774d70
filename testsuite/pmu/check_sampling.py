"""Sampling on QEMU's emulated PMU, where a loop takes exactly two cycles for each instruction."""

import pytest

from pmu.guest import Case, run_cases

UNIT = 10_000_000
PERIOD = 500_000
UNITS = {"init": 1, "mutator": 9, "sync": 2, "gc": 10, "concurrent-gc": 6, "exit": 8}  # in both scenes


def case(scene, spec, **options):
    return Case(f"loops {scene} {UNIT}", f"--papi-sample={spec} --papi-profile=folded", **options)


CASES = {
    "one-thread": case("one-thread", f"cycles:{PERIOD}"),
    "two-threads": case("two-threads", f"cycles:{PERIOD}", user="nobody"),
    "native": case("one-thread", f"arm_ac57::CPU_CYCLES:{PERIOD}"),
    "raw": case("one-thread", f"r11:{PERIOD}:0:0:1"),
    "kernel-hidden": case("one-thread", f"cycles:{PERIOD}:0:1", user="nobody"),
    "kernel-only": case("one-thread", "cycles:100000:0:1:0"),
    "shortest": Case("loops one-thread 1000000", "--papi-sample=cycles:10000"),
    "too-short": case("one-thread", "cycles:9999"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_cases(CASES, tmp_path_factory.mktemp("guest"))


@pytest.mark.parametrize("name", ["one-thread", "two-threads", "native", "raw"])
def test_each_phase_has_a_sample_for_each_period(results, name):
    profile = results[name].report["profile"]
    assert profile["status"] == "measured" and profile["lost"] == profile["throttled"] == 0
    for phase, units in UNITS.items():
        assert profile["phases"][phase]["samples"] == pytest.approx(2 * units * UNIT / PERIOD, rel=0.01, abs=4)


def test_call_paths_on_arm(results):
    stacks = results["two-threads"].files["folded"].decode().splitlines()
    assert any(line.startswith("gc;_start;") and ";main;two_threads" in line for line in stacks)
    assert any(line.startswith("concurrent-gc;") and ";work" in line for line in stacks)


def test_domains_and_the_shortest_period(results):
    assert "perf_event_paranoid" in results["kernel-hidden"].report["profile"]["reason"]
    profile = results["kernel-only"].report["profile"]
    names = [entry["name"] for phase in profile["phases"].values() for entry in phase["functions"]]
    assert profile["domain"] == "kernel" and "[kernel]" in names
    assert results["too-short"].status == 2 and "shortest period is 10000" in results["too-short"].stderr


def test_throttling_is_reported(results):
    profile = results["shortest"].report["profile"]
    assert profile["period"] == 10000 and profile["samples"] > 100
    due = 2 * sum(UNITS.values()) * 1000000 / 10000
    assert profile["throttled"] > 0 or profile["samples"] + profile["lost"] > 0.9 * due
