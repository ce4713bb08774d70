"""Samples fall in the right function and phase, in the right number, and harm nothing."""

import json
import os
import signal
import sys

import pytest

from run_support import PAPIRTS, launch
from sample_support import Stepped, awkward, folded, hot, monitor_of, need_sampling, samples, share, wait_for
from support import BUILD, compile_c, count, measure, needs_simulator, run, without_hardware

TIME = "--papi-sample=cpu-time-ns:100000"
SIMULATED = "--papi-source=sim --papi-sample="
HOMES = {"parse": "mutator", "evaluate": "mutator", "mark": "gc", "sweep": "gc", "help": "concurrent-gc"}


def strays(report):
    """The share of the hot functions' samples that is in a phase where they never run."""
    found = [(phase == HOMES[name], number) for phase in report["profile"]["phases"]
             for name, number in samples(report, phase).items() if name in HOMES]
    return sum(number for at_home, number in found if not at_home) / sum(number for _, number in found)


def assert_samples_make_up(report, taken, nanoseconds, tolerance):
    """A monitor that waits for a CPU loses samples, and nothing tells whose they were."""
    period, lost = report["profile"]["period"], report["profile"]["lost"]
    assert 0 < taken * period <= nanoseconds * (1 + tolerance)
    assert (taken + lost) * period >= nanoseconds * (1 - tolerance)


def test_shares_are_those_of_the_functions_own_clocks():
    need_sampling()
    report, result = measure(hot(), TIME, "helper", "2000")
    seconds = {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}
    for name, phase in HOMES.items():
        in_phase = sum(value for other, value in seconds.items() if HOMES[other] == phase)
        assert share(report, phase, name) == pytest.approx(100 * seconds[name] / in_phase, abs=3)
    assert strays(report) < 0.002
    profile = report["profile"]
    assert (profile["samples"] + profile["lost"]) * 100000 == pytest.approx(sum(seconds.values()) * 1e9, rel=0.15)


def test_each_thread_has_its_own_phase():
    need_sampling()
    assert strays(measure(hot(), TIME, "threads", "500")[0]) < 0.002


def test_every_page_fault_can_be_a_sample():
    need_sampling()
    report, _ = measure(hot(), "--papi-sample=page-faults:10", "faults", "0")
    phases = report["profile"]["phases"]
    assert phases["gc"]["samples"] == pytest.approx(100, abs=5)
    assert phases["mutator"]["samples"] == pytest.approx(300, abs=8)
    assert phases["init"]["samples"] < 30 and phases["other"]["samples"] <= 1


@needs_simulator
@pytest.mark.parametrize("event, period", [("instructions", 10007), ("l1d-misses", 101), ("l1d-accesses", 103),
                                           ("l2-hits", 101), ("branches", 5003), ("branch-misses", 1), ("dtlb-misses",
                                                                                                        1)])
def test_simulated_samples_make_up_the_count(event, period):
    report, _ = measure(hot(), f"{SIMULATED}{event}:{period}", "one", "10")
    assert report["profile"]["status"] == "simulated" and strays(report) == 0
    assert abs(count(report, "total", event) - report["profile"]["samples"] * period) < period
    if period == 1:
        assert all(phase["samples"] == count(report, name, event) for name,
                   phase in report["profile"]["phases"].items())


@needs_simulator
@pytest.mark.parametrize("event", ["instructions:10007", "l1d-misses:101"])
def test_simulated_shares_are_the_known_ones_on_every_thread(event):
    report, _ = measure(hot(), SIMULATED + event, "threads", "20")
    for name, known in {"parse": 70, "evaluate": 30, "mark": 25, "sweep": 75}.items():
        assert share(report, HOMES[name], name) == pytest.approx(known, abs=1)
    name, period = event.split(":")
    assert strays(report) == 0
    assert abs(count(report, "total", name) - report["profile"]["samples"] * int(period)) < 2 * int(period)
    assert samples(measure(hot(), SIMULATED + event, "helper", "20")[0], "concurrent-gc")["help"] > 700


@needs_simulator
@pytest.mark.parametrize("event, known", [
    ("l1d-misses", {"before": 1, "culprit": 5000}),
    ("l1d-accesses", {"before": 5000, "culprit": 5000, "after": 5000, "saver": 15000}),
    ("instructions", {"before": 5000, "culprit": 5000, "after": 5000, "saver": 15000}),
    ("branches", {"saver": 5000})])
def test_a_simulated_sample_is_at_the_instruction_that_caused_it(event, known, tmp_path):
    measure(compile_c("one_block.c"), f"{SIMULATED}{event}:1 --papi-profile=p", cwd=tmp_path)
    paths = {path: n for path, n in folded(tmp_path / "p").items()
             if path.endswith((";before", ";culprit", ";after", ";saver"))}
    assert {path.partition(";main;")[2]: n for path, n in paths.items()} == known


@needs_simulator
def test_a_simulated_profile_repeats_and_leaves_the_counts_alone(tmp_path):
    texts = []
    for _ in range(2):
        report, _ = measure(hot(), f"{SIMULATED}l1d-misses:101 -a1 --papi-profile=p", "one", "20", cwd=tmp_path)
        texts.append({path: n for path, n in folded(tmp_path / "p").items() if path.startswith(("gc", "mutator"))
                      and path.rpartition(";")[2] in HOMES})
    assert texts[0] == texts[1] and len(texts[0]) == 4
    plain, _ = measure(hot(), "--papi-source=sim -a1", "one", "20")
    for event in "instructions", "l1d-misses":
        assert count(report, "gc", event) == pytest.approx(count(plain, "gc", event), rel=0.002)


@pytest.mark.parametrize("flags", [TIME, pytest.param(SIMULATED + "instructions", marks=needs_simulator)])
def test_pause_and_reset_leave_samples_out(flags):
    need_sampling()
    report, _ = measure(hot(), flags, "warm-up", "100")
    assert share(report, "mutator", "evaluate") > 95 and "parse" not in samples(report, "mutator")
    assert samples(report, "gc") == {} and "pause-ns" not in report["phases"]["gc"]


@pytest.mark.parametrize("flags", [TIME, pytest.param(SIMULATED + "instructions", marks=needs_simulator)])
def test_a_forked_child_is_not_sampled_and_is_the_only_child(flags):
    need_sampling()
    report, result = measure(hot(), flags, "fork", "50")
    assert result.stdout.startswith("children 1\n") and samples(report, "gc")["sweep"] > 10
    assert not any("help" in samples(report, phase) for phase in report["profile"]["phases"])


def test_after_exec_nothing_of_ours_is_left(tmp_path):
    need_sampling()
    script = "import os, signal; print(os.listdir('/proc/self/fd'), signal.pthread_sigmask(0, []), signal.sigpending())"
    command = [hot(), "exec", "200", sys.executable, "-c", script]
    result = run(*command, env={"PAPIRTS": f"{TIME} --papi-profile=p"}, cwd=tmp_path)
    assert (result.stdout, result.stderr) == (run(*command).stdout, "")
    wait_for(lambda: not monitor_of(tmp_path))
    assert any(path.endswith(";collect;sweep") for path in folded(tmp_path / "p"))
    assert "Py" not in (tmp_path / "p").read_text()


def test_the_profile_outlasts_a_killed_program(tmp_path):
    need_sampling()
    run(hot(), "kill", "200", "+RTS", TIME, "--papi-profile=p", "--papi-trace=t", cwd=tmp_path, status=-signal.SIGKILL)
    wait_for(lambda: not monitor_of(tmp_path))
    assert any(path.startswith("gc;") for path in folded(tmp_path / "p"))
    assert sum(event.get("cat") == "gc" for event in json.loads((tmp_path / "t").read_text())["traceEvents"]) == 200


def test_a_ring_that_cannot_be_mapped_costs_the_profile_only(tmp_path):
    need_sampling()
    (tmp_path / "p").write_text("earlier")
    report, result = measure(compile_c("no_locked_memory.c", library=False), f"{TIME} --papi-profile=p", hot(), "one",
                             "5", cwd=tmp_path)
    assert report["profile"]["status"] == "unavailable" and "ulimit -l" in report["profile"]["reason"]
    assert result.stderr.count("cannot be sampled") == 1 and result.stdout.startswith("parse")
    assert report["phases"]["gc"]["entries"] == 5 and (tmp_path / "p.old").read_text() == "earlier"


def test_a_missing_or_killed_monitor_costs_the_profile_only(tmp_path):
    need_sampling()
    report, result = measure(hot(), TIME, "one", "5", env={"PAPIRTS_LIBEXEC": tmp_path})
    assert "it is missing" in report["profile"]["reason"] and "it is missing" in result.stderr
    program = Stepped(tmp_path, "wait", 5, TIME)
    os.kill(program.monitor, signal.SIGKILL)
    program.work()
    assert "no profile or trace was written" in program.finish()
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["profile"]["status"] == "unavailable" and report["phases"]["gc"]["entries"] == 5


def test_lost_samples_are_counted(tmp_path):
    need_sampling()
    program = Stepped(tmp_path, "wait", 2000, "--papi-sample=cpu-time-ns:50000 -s --papi-profile=p")
    program.work_unwatched()
    summary = program.finish()
    report = json.loads((tmp_path / "report.json").read_text())
    profile = report["profile"]
    assert profile["lost"] > profile["samples"] > 0 and "The samples stand for" in summary
    assert (profile["samples"] + profile["lost"]) * 50000 == pytest.approx(count(report, "total", "cpu-time-ns"),
                                                                           rel=0.2)


def test_memory_does_not_grow_with_the_run(tmp_path):
    need_sampling()
    used = []
    for rounds in 300, 3000:
        program = Stepped(tmp_path, "wait", rounds, f"{TIME} --papi-profile=/dev/null --papi-trace=/dev/null")
        program.work()
        program.let_monitor_catch_up()
        used.append(program.monitor_memory())
        program.finish()
        wait_for(lambda: not monitor_of(tmp_path))
    assert used[1] < used[0] + 200


@pytest.mark.parametrize("scene, rounds, flags", [
    ("tree", 30000, TIME + " --papi-profile=p"), ("short-threads", 30000, "--papi-sample=cpu-time-ns")])
def test_memory_does_not_grow_with_recursion_or_with_threads_that_have_ended(tmp_path, scene, rounds, flags):
    need_sampling()
    used = []
    for share_of_rounds in 5, 1:
        program = Stepped(tmp_path, scene, rounds // share_of_rounds, flags, awkward)
        program.work()
        program.let_monitor_catch_up()
        used.append(program.monitor_memory())
        program.finish()
        wait_for(lambda: not monitor_of(tmp_path))
    assert used[1] < used[0] + 1000


def test_a_thread_goes_by_the_name_that_it_inherited():
    need_sampling()
    report, _ = measure(awkward(), TIME, "heir", "1000")
    assert samples(report, "concurrent-gc")["spin"] > 20 and "spin" not in samples(report, "other")


def test_a_thread_that_starts_while_the_monitor_lists_them_is_sampled_once(tmp_path):
    need_sampling()
    preload = compile_c("slow_listing.c", "-shared", "-fPIC", "-ldl", library=False)
    monitor = tmp_path / "papirts-monitor"
    monitor.write_text(f'#!/bin/sh\nLD_PRELOAD={preload} exec {BUILD}/libexec/papirts/papirts-monitor "$@"\n')
    monitor.chmod(0o755)
    for name in "listed", "started":
        os.mkfifo(tmp_path / name)
    report, _ = measure(awkward(), "--papi-sample=cpu-time-ns:1000000", "unlisted-thread", "10000", cwd=tmp_path,
                        env={"PAPIRTS_LIBEXEC": tmp_path})
    assert samples(report, "mutator")["spin"] * 1e6 == pytest.approx(count(report, "total", "cpu-time-ns"), rel=0.3)


def test_sampling_goes_on_when_the_main_thread_has_left():
    need_sampling()
    report, _ = measure(awkward(), "--papi-sample=cpu-time-ns:1000000", "main-leaves", "10000")
    assert samples(report, "mutator")["spin"] * 1e6 == pytest.approx(count(report, "mutator", "cpu-time-ns"), rel=0.2)


def test_a_full_journal_does_not_lose_the_end_of_a_pause(tmp_path):
    need_sampling()
    program = Stepped(tmp_path, "resume-late", 3000, "--papi-sample=cpu-time-ns:1000000", awkward)
    program.work_unwatched()
    program.let_monitor_catch_up()
    program.work()
    program.finish()
    report = json.loads((tmp_path / "report.json").read_text())
    assert "came faster" in report["warnings"][-1] and samples(report, "other")["spin"] > 10


@without_hardware
def test_a_message_to_a_closed_stderr_spoils_nothing(tmp_path):
    report, _ = measure(hot(), "--papi-sample=PAPI_RES_STL --papi-trace=t", "one", "3", cwd=tmp_path,
                        preexec_fn=lambda: os.close(2))
    assert "no hardware counters" in report["profile"]["reason"]
    assert sum(event.get("cat") == "gc" for event in json.loads((tmp_path / "t").read_text())["traceEvents"]) == 3


def without_privilege():
    """Root keeps its files, but loses the right to pass over permissions."""
    return ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []


def test_a_closed_working_folder_does_not_matter_and_a_secret_process_says_why(tmp_path):
    need_sampling()
    (tmp_path / "closed").mkdir()
    run(*without_privilege(), "sh", "-c", 'chmod 0 .; "$@"; chmod 700 "$PWD"', "sh", hot(), "one", "100", "+RTS", TIME,
        f"--papi-profile={tmp_path}/p", cwd=tmp_path / "closed")
    assert any(path.endswith(";sweep") for path in folded(tmp_path / "p"))
    assert "not dumpable" in run(*without_privilege(), awkward(), "secret", "0", "+RTS", TIME).stderr


def test_process_one_is_sampled_but_not_through_the_proc_of_another_namespace():
    need_sampling()
    if run("unshare", "-pf", "--mount-proc", "true", status=None).returncode != 0:
        pytest.skip("this user cannot make a PID namespace")
    command = [hot(), "one", "100", "+RTS", TIME]
    assert "sweep" in run("unshare", "-pf", "--mount-proc", *command).stderr
    assert "another PID namespace" in run("unshare", "-pf", *command).stderr


@pytest.mark.parametrize("seconds", [1000, -5])
def test_samples_meet_their_phases_in_a_time_namespace(seconds):
    need_sampling()
    shifted = ["--time", "--fork", f"--monotonic={seconds}"]
    if run("unshare", *shifted, "true", status=None).returncode != 0:
        pytest.skip("this user cannot make a time namespace")
    report, _ = measure("unshare", TIME, *shifted, hot(), "one", "200")
    assert strays(report) < 0.002 and samples(report, "gc")["sweep"] > 100


@pytest.mark.parametrize("spec, cause", [
    ("cpu-time-ns:9999", "shortest period is 10000"), ("l1d-mises", "did you mean l1d-misses"),
    ("cycles:many", "PERIOD is"), ("cycles:0", "PERIOD is"), ("cycles:99999999999999999999999", "PERIOD is"),
    ("cycles:10000:1", "takes a UNITMASK"), ("rc0:10000:0x100", "UNITMASK is"), ("cycles:10000:0:2", "KERNEL is"),
    ("cycles:10000:0:0:0", "nothing to sample"), ("cycles:10000:0:0:1:1", "nothing may follow"), (":5", "EVENT has"),
    ("PAPI_RES_STL:999", "shortest period is 1000")])
def test_a_bad_event_stops_the_program_before_it_starts(spec, cause):
    result = run(hot(), "one", "1", "+RTS", f"--papi-sample={spec}", status=2)
    assert cause in result.stderr and result.stdout == ""


@without_hardware
@pytest.mark.parametrize("flags, cause", [
    ("--papi-sample=PAPI_RES_STL", "no hardware counters"),
    pytest.param("-a1 --papi-sample=cpu-time-ns", "simulated run", marks=needs_simulator)])
def test_what_cannot_be_sampled_here_says_why(flags, cause):
    need_sampling()
    report, result = measure(hot(), flags + " -s", "one", "1")
    assert cause in report["profile"]["reason"] and "samples" not in report["profile"]
    assert "cannot be sampled" in result.stderr and "unavailable" in result.stderr


def test_run_samples_a_runtime_behind_a_wrapper_even_if_it_is_killed(tmp_path):
    need_sampling()
    script = "import gc, os; k=[[] for _ in range(200000)];[gc.collect() for _ in range(20)]; os.kill(os.getpid(), 9)"
    report, _ = launch(f"{TIME} --papi-profile=%n.folded", "sh", "-c", 'cd /; exec "$@"', "sh", "/usr/bin/python3",
                       "-c",
                       script, cwd=tmp_path, status=-9)
    profile = report["profile"]
    assert sum(folded(tmp_path / "sh.folded").values()) == profile["samples"]
    assert_samples_make_up(report, profile["phases"]["gc"]["samples"], count(report, "gc", "cpu-time-ns"), 0.15)
    assert os.listdir(tmp_path) == ["sh.folded"]


def test_run_says_when_the_program_became_one_that_it_cannot_sample():
    need_sampling()
    report, _ = launch(TIME, "env", "-i", "true")
    assert "executed another" in report["warnings"][0]


def test_run_samples_a_linked_program_a_plain_one_and_children(tmp_path):
    need_sampling()
    assert share(launch(TIME, hot(), "one", "200")[0], "gc", "sweep") > 60
    report, _ = launch(f"{TIME} --papi-profile=p", "sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done",
                       cwd=tmp_path)
    assert report["profile"]["samples"] == report["profile"]["phases"]["other"]["samples"] > 20
    assert all(path.startswith("total;") for path in folded(tmp_path / "p"))
    run(PAPIRTS, "run", "--children", TIME, "--papi-profile=q.folded", "/usr/bin/python3", "-c",
        "import gc, os; child = os.fork(); [gc.collect() for _ in range(100)]; child and os.wait()", cwd=tmp_path)
    assert [any(line.startswith("gc;") for line in folded(path)) for path in tmp_path.glob("q*")] == [True, True]
