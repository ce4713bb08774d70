"""The timing model, on loops whose cycles follow from the modelled machine's figures."""

import functools
import json

import pytest

from simulator_support import simulate
from support import compile_c, count, measure, needs_simulator, run

pytestmark = needs_simulator

TURNS = 20000
WIDTH, L1, MEMORY, LINE_CYCLES, IN_FLIGHT, PENALTY = 4, 4, 300, 8, 12, 16
# The caches are small, so that 2 MiB lie in memory.
MACHINE = (f"--papi-source=sim --papi-cache=l2=128k,llc=256k --papi-machine=values:width={WIDTH},l1-latency={L1},"
           f"memory-latency={MEMORY},memory-line-cycles={LINE_CYCLES},misses-in-flight={IN_FLIGHT},"
           f"misprediction-cycles={PENALTY},page-start-cycles=0")
OTHER_EVENTS = "-a1 -a2 -a3 -at -ab"


@functools.cache
def report_of(flags):
    return measure(compile_c("timed_loops.c"), f"{MACHINE} {flags}")[0]


def regions_of(report):
    return {name: region["phases"]["mutator"]["counts"] for name, region in report["regions"].items()}


def each_turn(loop, event="cycles"):
    return regions_of(report_of(f"-as {OTHER_EVENTS}"))[loop][event] / TURNS


@pytest.mark.parametrize("loop, cycles", [
    ("chained", 9), ("apart", 3),  # three multiplications of three cycles
    ("forwarded", L1), ("not_forwarded", L1 + 11),
    ("scan", MEMORY / 32),  # the prefetcher is 32 lines ahead
    ("chase", MEMORY), ("gather", MEMORY / IN_FLIGHT), ("prefetched_chase", MEMORY / IN_FLIGHT),
    ("steady", 4),  # its generator's multiplication and addition
    ("string", 1000 * (20 + 64 * 2) / TURNS),
])
def test_a_loop_takes_what_its_bottleneck_allows(loop, cycles):
    assert each_turn(loop) == pytest.approx(cycles, rel=0.15)


@pytest.mark.parametrize("line", [32, 128])
def test_a_miss_costs_the_same_with_other_lines(line):
    chase = regions_of(report_of(f"-as --papi-cache=line={line}"))["chase"]
    assert chase["cycles"] / TURNS == pytest.approx(MEMORY, rel=0.15)


def test_each_stall_goes_to_its_cause():
    assert each_turn("chase", "stalls-memory") > 0.95 * each_turn("chase")
    assert each_turn("chained", "stalls-backend") > 0.8 * each_turn("chained")
    assert each_turn("chained", "stalls-memory") < 0.02 * each_turn("chained")
    assert each_turn("random_branch", "stalls-branch") == pytest.approx(PENALTY / 2, rel=0.05)
    assert each_turn("steady", "stalls-branch") < 0.02
    assert each_turn("long_code", "stalls-frontend") > 0.2 * each_turn("long_code")


def test_code_of_twice_the_cache_misses_on_every_line():
    assert each_turn("long_code", "l1i-misses") * TURNS == pytest.approx(10 * 1024, abs=30)


def test_a_page_is_first_touched_again_after_it_was_given_back():
    assert each_turn("pages", "first-touches") * TURNS == pytest.approx(200, abs=4)


def test_the_parts_make_up_the_cycles():
    for counts in regions_of(report_of(f"-as {OTHER_EVENTS}")).values():
        stalls = counts["stalls-frontend"] + counts["stalls-branch"] + counts["stalls-backend"]
        assert counts["cycles"] - stalls == pytest.approx(counts["instructions"] / WIDTH, abs=2)
        assert counts["stalls-branch"] == counts["branch-misses"] * PENALTY
        assert counts["stalls-memory"] <= counts["stalls-backend"]


def test_a_second_run_gives_the_same_counts(tmp_path):
    reports = []
    for folder in tmp_path / "1", tmp_path / "2":
        folder.mkdir()
        run(compile_c("timed_loops.c"), "+RTS", "-as", "--papi-source=sim", "--papi-json=report.json", cwd=folder)
        reports.append(json.loads((folder / "report.json").read_text()))
    assert regions_of(reports[0]) == regions_of(reports[1])


def test_other_events_count_the_same_without_the_timing_model():
    plain, timed = (set(simulate(f"--models={models}", "--print-totals=yes", compile_c("timed_loops.c"))
                        .stderr.splitlines()) for models in (31, 63))
    assert len(plain) == 11 and plain < timed


@pytest.mark.parametrize("event", ["cycles", "stalls-memory"])
def test_samples_fall_where_the_time_goes(event):
    period = 10007
    report = report_of(f"-as --papi-sample={event}:{period}")
    regions, functions = regions_of(report), report["profile"]["phases"]["mutator"]["functions"]
    sampled = sum(function["samples"] for function in functions if function["name"].startswith("walk"))
    assert sampled == pytest.approx((regions["scan"][event] + regions["chase"][event]) / period, abs=3)
    assert sum(function["samples"] for function in functions) == pytest.approx(
        count(report, "mutator", event) / period, abs=3)


def test_sampling_another_event_leaves_the_cycles_as_they_were():
    sampled = regions_of(report_of("-as --papi-sample=l1d-misses:101"))
    for loop, counts in sampled.items():
        assert counts["cycles"] == pytest.approx(each_turn(loop) * TURNS, rel=0.02)
