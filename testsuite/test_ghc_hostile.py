"""Hostile surroundings in a Haskell program, against GHC's own figures."""

import pytest

from ghc_support import assert_same_collections, link, measure_with_ghc, needs_ghc
from pmu_support import fake_pmu, need_papi
from support import count, measure

pytestmark = needs_ghc


def hostile():
    return link("Hostile.hs", "-threaded")


@pytest.fixture(params=["perf", "papi"])
def counted_twice(request, tmp_path):
    """Page faults through the fake PMU, as l1d-misses, beside the kernel's own accounting of them."""
    if request.param == "papi":
        need_papi()
    environment = fake_pmu(tmp_path) | ({"LIBPFM_FORCE_PMU": "none"} if request.param == "perf" else {})

    def take(*arguments):
        report, result = measure(hostile(), "-s -a+l1d-misses -ao", *arguments, env=environment)
        assert report["events"]["l1d-misses"]["source"] == request.param
        assert count(report, "gc", "l1d-misses") == pytest.approx(count(report, "gc", "page-faults"), abs=10)
        assert count(report, "mutator", "l1d-misses") > 0
        return report, result
    return take


def test_capabilities_come_and_go(counted_twice):
    report, _ = counted_twice("capabilities")
    assert report["total"]["threads"] >= 5
    assert count(report, "other", "cpu-time-ns") < 0.05 * count(report, "total", "cpu-time-ns")
    assert_same_collections(*measure_with_ghc(hostile(), "-ao", "capabilities")[:2])


def test_after_fork_process_the_parent_goes_on_and_the_child_is_not_counted(counted_twice):
    report, result = counted_twice("fork")
    assert result.stdout == "Just (Exited ExitSuccess)\n" and result.stderr.count("GC share") == 1
    assert "lost" not in report["events"]["l1d-misses"].get("reason", "")
    # The child allocates over seven times as much. GHC prints its summary first, then the parent's.
    allocated = [int(line.split()[0].replace(",", "")) for line in result.stderr.splitlines() if "allocated in" in line]
    assert report["total"]["bytes-allocated"] == pytest.approx(allocated[-1], rel=0.01)


def test_a_million_collections_equal_ghcs_in_flat_memory():
    _, _, few = measure_with_ghc(link("Hostile.hs"), "-ao", "collections", 10_000)
    report, statistics, many = measure_with_ghc(link("Hostile.hs"), "-ao", "collections", 1_000_000)
    assert_same_collections(report, statistics)
    assert statistics["num_GCs"] > 1_000_000
    assert int(many.stdout) - int(few.stdout) < 1500  # KiB: the nursery fills up meanwhile
