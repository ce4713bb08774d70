"""The simulator alone, started as the library starts it: its counts against Cachegrind's and against known answers."""

import shutil
from pathlib import Path

import pytest
from pytest import approx

from simulator_support import Counts, built, printed, run_tool, simulate
from support import SIMULATOR, needs_simulator, run

pytestmark = needs_simulator

MILLION = 1_000_000
TURNS = 100_000
SLACK = 40  # what the readings around a pattern add


def cachegrind(*words):
    preload = SIMULATOR.with_name("vgpreload_core-amd64-linux.so").resolve()
    return run_tool(preload.with_name("cachegrind-amd64-linux"), *words)


def pattern(name, count, argument, *options):
    return Counts(*printed(*options, built("sim_patterns.c"), name, count, argument)["pattern"])


def scenario(name, *options):
    return printed(*options, built("sim_process.c"), name)


def about(count):
    return approx(count, abs=SLACK)


WORKLOADS = {"C": ("sim_workload.c", 40000), "Haskell": ("sim_map.hs", 15000, "+RTS", "-V0")}


def workload(language):
    source, *arguments = WORKLOADS[language]
    return [built(source), *arguments]


def totals(*words):
    result = simulate("--print-totals=yes", *words)
    return {name: int(count) for _, name, count in map(str.split, result.stderr.splitlines())}, result.stdout


@pytest.mark.parametrize("language, l1, l2", [
    ("C", "32768,8,64", "262144,16,64"),
    ("Haskell", "32768,8,64", "1048576,16,64"),
    ("C", "49152,12,64", "131072,4,64"),
    ("C", "4096,1,32", "65536,2,32"),
    ("C", "1024,8,128", "131072,8,128"),
])
def test_totals_agree_with_cachegrind(language, l1, l2, tmp_path):
    ours, output = totals("--models=19", f"--l1={l1}", f"--l2={l2}", *workload(language))
    reference = cachegrind("--cache-sim=yes", "--branch-sim=yes", "--vex-guest-chase=no",
                           f"--I1=32768,8,{l1.split(',')[2]}", f"--D1={l1}", f"--LL={l2}",
                           f"--cachegrind-out-file={tmp_path}/counts", *workload(language))
    lines = dict(line.split(":", 1) for line in (tmp_path / "counts").read_text().splitlines()
                 if line.startswith(("events:", "summary:")))
    theirs = dict(zip(lines["events"].split(), map(int, lines["summary"].split())))
    assert output == reference.stdout
    assert ours["instructions"] == approx(theirs["Ir"], rel=0.01)
    assert ours["l1-accesses"] == approx(theirs["Dr"] + theirs["Dw"], rel=0.01)
    assert ours["l1-misses"] == approx(theirs["D1mr"] + theirs["D1mw"], rel=0.02)
    assert ours["l2-misses"] == approx(theirs["DLmr"] + theirs["DLmw"], rel=0.02)
    assert ours["indirect-branches"] == approx(theirs["Bi"], rel=0.01)


@pytest.mark.parametrize("language", WORKLOADS)
def test_two_runs_agree(language):
    first, second = (totals(*workload(language))[0] for _ in range(2))
    assert len(first) == Counts._fields.index("cycles") and all(first.values())
    assert second == approx(first, rel=0.0001)


@pytest.mark.parametrize("kind", ["load", "store", "modify"])
@pytest.mark.parametrize("kibibytes, levels_missed", [(16, 0), (64, 1), (512, 1), (2048, 2), (4096, 2), (16384, 3)])
def test_a_sweep_misses_on_every_line_in_the_levels_that_it_overflows(kind, kibibytes, levels_missed):
    lines = kibibytes * 1024 // 64
    counts = pattern(kind, lines, 64)
    assert counts.instructions == about(4 * lines)
    assert counts.l1_accesses == about(lines)
    misses = [counts.l1_misses, counts.l2_misses, counts.llc_misses]
    assert misses == about([lines if level < levels_missed else 0 for level in range(3)])


def test_words_that_share_a_line_miss_once():
    counts = pattern("load", 8 * TURNS, 8)
    assert (counts.l1_accesses, counts.l1_misses) == about((8 * TURNS, TURNS))


@pytest.mark.parametrize("lines, misses", [(250, 0), (257, 257)])
def test_one_line_more_than_a_set_has_ways_evicts_them_all(lines, misses):
    assert pattern("load", lines, 256, "--models=1", "--l1=65536,256,64").l1_misses == about(misses)


def test_a_line_in_constant_use_is_never_evicted():
    assert pattern("hot-line", 4096, 4096).l1_misses == about(4096)


def test_an_access_across_two_lines_is_one_access_and_one_miss_but_fills_both():
    counts = pattern("straddle", TURNS, 128)
    assert (counts.l1_accesses, counts.l1_misses, counts.l2_misses) == about((TURNS, TURNS, TURNS))
    # 384 lines fit in L1, and twice as many do not.
    assert pattern("load", 384, 192).l1_misses == about(0)
    assert pattern("straddle", 384, 192).l1_misses == about(384)


def test_neighbouring_accesses_miss_in_each_line_that_they_touch():
    counts = pattern("neighbours", TURNS, 128)
    assert (counts.l1_accesses, counts.l1_misses) == about((4 * TURNS, 2 * TURNS))


@pytest.mark.skipif(" avx " not in Path("/proc/cpuinfo").read_text(), reason="this CPU has no AVX")
def test_lanes_that_a_mask_leaves_out_touch_nothing():
    counts = pattern("one-lane", TURNS, 128)
    assert (counts.l1_accesses, counts.l1_misses) == about((TURNS, TURNS))


@pytest.mark.parametrize("pages, stride, misses", [(48, 1, 0), (80, 1, 80), (5000, 1, 5000), (3, 16, 0), (5, 16, 5)])
def test_the_tlb_holds_64_pages_in_sets_of_four(pages, stride, misses):
    assert pattern("load", pages, stride * 4096, "--models=8").tlb_misses == approx(misses, abs=3)


@pytest.mark.parametrize("period, miss_rate", [(1, 0), (2, 0), (5, 0), (0, 1 / 2)])
def test_conditional_branches_are_predicted_unless_random(period, miss_rate):
    counts = pattern("conditional", TURNS, period)
    assert counts.conditional_branches == about(2 * TURNS)
    assert counts.conditional_misses == approx(miss_rate * TURNS, rel=0.03, abs=SLACK)


@pytest.mark.parametrize("period, miss_rate", [(1, 0), (2, 0), (4, 0), (5, 0), (0, 3 / 4)])
def test_indirect_branches_among_four_targets_are_predicted_unless_random(period, miss_rate):
    counts = pattern("indirect", TURNS, period)
    assert counts.indirect_branches == about(TURNS)
    assert counts.indirect_misses == approx(miss_rate * TURNS, rel=0.03, abs=SLACK)


@pytest.mark.parametrize("name, conditional, other", [("calls", 1, 3), ("string", 1, 0), ("foregone", 3, 0)])
def test_every_jump_is_a_branch_and_nothing_else_is(name, conditional, other):
    counts = pattern(name, TURNS, 0)
    branches = (counts.conditional_branches, counts.indirect_branches, counts.other_branches)
    assert branches == about((conditional * TURNS, 0, other * TURNS))


@pytest.mark.parametrize("models, counted", [
    (0, []),
    (1, ["l1_accesses", "l1_misses"]),
    (3, ["l1_accesses", "l1_misses", "l2_misses"]),
    (8, ["tlb_misses"]),
    (16, [name for name in Counts._fields if name.endswith("branches")] + ["conditional_misses", "indirect_misses"]),
])
def test_only_the_models_asked_for_count_and_each_counts_as_it_does_among_all(models, counted):
    def whole_run(models):
        return Counts(*scenario("fork", f"--models={models:02}")["parent-process"])._asdict()

    among_all = whole_run(31)
    expected = {name: count if name in ["instructions", *counted] else 0 for name, count in among_all.items()}
    assert whole_run(models) == approx(expected, rel=0.01)


def instructions(readings):
    return {name: counts[0] for name, counts in readings.items()}


def test_each_thread_has_its_own_counts_and_the_process_keeps_those_of_ended_threads():
    counts = instructions(scenario("threads"))
    assert (counts["first"], counts["second"]) == approx((2 * MILLION, 6 * MILLION), rel=0.005)
    assert counts["main"] < MILLION
    assert counts["process"] == approx(counts["main"] + 8 * MILLION, rel=0.005)


def test_a_thread_inherits_nothing_from_a_thousand_before_it():
    counts = instructions(scenario("succession"))
    assert counts["last"] == approx(20_000, rel=0.05)
    assert 20 * MILLION < counts["process"] < 25 * MILLION  # libc's work for each thread varies with its version


def test_a_forked_child_counts_from_zero():
    counts = instructions(scenario("fork"))
    assert (counts["child"], counts["child-process"]) == approx((2 * MILLION, 2 * MILLION), rel=0.01)
    assert 6 * MILLION < counts["parent-process"] < 7 * MILLION


def test_signals_neither_lose_nor_repeat_counts():
    readings = scenario("timer")
    counts, turns = Counts(*readings["interrupted"]), readings["rounds"][0] * MILLION
    assert (counts.instructions, counts.conditional_branches) == approx((2 * turns, turns), rel=0.001)


def test_a_program_can_resume_after_a_fault():
    assert scenario("faults") == {"stored": [41], "sum": [43]}


def test_condition_flags_survive_between_blocks():
    assert simulate(built("sim_flags.c")).stdout == run(built("sim_flags.c")).stdout != ""


def test_writing_a_part_of_a_register_keeps_the_rest():
    assert simulate(built("sim_registers.c")).stdout == run(built("sim_registers.c")).stdout != ""


def test_the_program_can_read_the_setup():
    options = ["--models=7", "--l1=4096,2,32", "--l2=49152,3,32", "--llc=1048576,4,32"]
    assert scenario("requests", *options) == {"setup": [7, 4096, 2, 32, 49152, 3, 32, 1048576, 4, 32]}


@pytest.mark.parametrize("option, advice", [
    ("--models=64", "give a sum of"),
    ("--models=32", "needs all the other models"),
    ("--models=", "give a sum of"),
    ("--models=-1", "give a sum of"),
    ("--models=2", "needs the levels above it"),
    ("--models=5", "needs the levels above it"),
    ("--l1=32768,8", "BYTES,WAYS,LINE_BYTES"),
    ("--l1=32768,8,64,1", "BYTES,WAYS,LINE_BYTES"),
    ("--l1=32k,8,64", "BYTES,WAYS,LINE_BYTES"),
    ("--l1=99999999999999999999999,8,64", "BYTES,WAYS,LINE_BYTES"),
    ("--l1=32768,0,64", "at least one way"),
    ("--l1=32768,8,48", "line size must be a power of two"),
    ("--l1=0,8,64", "number of sets"),
    ("--l2=49152,8,64", "number of sets"),
    ("--llc=1099511627776,16,64", "at most"),
    ("--llc=8388608,16,128", "the line size of --l1"),
    ("--print-totals=maybe", "yes or no"),
    ("--l4=32768,8,64", "Unknown option"),
])
def test_a_bad_option_is_refused_before_the_program_runs(option, advice):
    result = simulate(option, shutil.which("echo"), "ran", status=125)
    assert result.stdout == ""
    assert option.split("=")[0] in result.stderr and advice in result.stderr
