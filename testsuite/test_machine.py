"""--papi-machine: the machine file, how it reaches a run, and that two machines are never mixed."""

import json
import os
import re

import pytest

from bench_support import SIMULATED, bench, make_suite, results
from compare_support import compare
from pmu_support import fake_pmu, program
from run_support import PAPIRTS, launch
from support import compile_c, count, measure, needs_simulator, run

MACHINE = """papirts-machine 1
# a comment
cpu = Imagined 9000
l1 = 48k:12
l2 = 2m
width = 6  # another
memory-latency = 450
end
"""
QUICK = "-a+instructions --papi-source=sim"


def machine_file(folder, text=MACHINE):
    folder.mkdir(exist_ok=True)
    (folder / "machine").write_bytes(text.encode())
    return folder / "machine"


def modelled(report):
    caches, machine = report["simulation"]["caches"], report["simulation"]["machine"]
    return caches["l1"]["bytes"] >> 10, caches["l2"]["bytes"] >> 10, machine["width"], machine["memory-latency"]


def refusal(machine, **options):
    """The message, which a linked program and the launcher must both give."""
    flags = "-ao", f"--papi-machine={machine}"
    linked = run(program("mirror"), "+RTS", *flags, status=2, **options)
    assert linked.stdout == "" and run(PAPIRTS, "run", *flags, "true", status=2, **options).stderr == linked.stderr
    return linked.stderr


@needs_simulator
@pytest.mark.parametrize("text", [MACHINE, "\ufeff" + MACHINE.replace("\n", "\r\n"), MACHINE.rstrip()])
def test_a_file_reaches_the_simulator_however_it_was_saved(tmp_path, text):
    flags = f"{QUICK} --papi-machine={machine_file(tmp_path, text)}"
    assert modelled(measure(program("mirror"), flags)[0]) == modelled(launch(flags, "true")[0]) == (48, 2048, 6, 450)


@needs_simulator
def test_generic_is_the_default():
    named, default = (launch(f"{QUICK} {flag}", "true")[0] for flag in ("--papi-machine=generic", ""))
    assert named["simulation"] == default["simulation"] and modelled(named)[:2] == (32, 1024)


@needs_simulator
@pytest.mark.parametrize("order", [1, -1])
def test_papi_cache_overrides_the_levels_that_it_names(tmp_path, order):
    flags = " ".join([f"--papi-machine={machine_file(tmp_path)}", "--papi-cache=l1=64k"][::order])
    assert modelled(measure(program("mirror"), f"{QUICK} {flags}")[0]) == (64, 2048, 6, 450)


@needs_simulator
def test_a_launched_program_has_the_machine_in_any_folder(tmp_path):
    machine_file(tmp_path)
    report, _ = launch(f"{QUICK} --papi-machine=machine", "env", "-C", "/", program("mirror"), cwd=tmp_path)
    assert modelled(report) == (48, 2048, 6, 450)


@pytest.mark.parametrize("old, new, cause", [
    ("width = 6", "width = 0", "line 6: width is a whole number from 1 to 16"),
    ("width = 6", "width = 18446744073709551622", "width is a whole number"),
    ("width = 6", "width = -6", "width is a whole number"),
    ("width = 6", "width = 6.5", "width is a whole number"),
    ("width = 6", "width", "expected NAME = VALUE"),
    ("width = 6", "widht = 6", "did you mean width?"),
    ("l2 = 2m", "width = 2", "width is given twice"),
    ("l2 = 2m", "l2 = 3m", "must be a power of two"),
    ("l2 = 2m", "l2 = 16k", "sizes of l1, l2 and llc must not fall"),
    ("450", "20", "memory-latency must not fall"),
    ("end\n", "end\nwindow = 64\n", "nothing may follow"),
    (MACHINE, "", "no machine file"),
    ("comment", "x" * 9000, "no machine file"),
], ids=lambda value: value[:24])
def test_an_absurd_file_is_refused(tmp_path, old, new, cause):
    assert cause in refusal(machine_file(tmp_path, MACHINE.replace(old, new)))


def test_a_file_that_is_cut_anywhere_is_refused(tmp_path):
    for length in range(MACHINE.index("\n"), len(MACHINE) - 1, 3):
        assert "cut short" in refusal(machine_file(tmp_path, MACHINE[:length]))


def test_what_is_no_machine_file_is_neither_awaited_nor_shown(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in refusal(tmp_path / "pipe") and "not a regular file" in refusal(tmp_path)
    assert "private" not in refusal(machine_file(tmp_path, "private = words\n"))
    assert "give generic, host" in refusal("hots", cwd=tmp_path)


def test_a_program_that_allows_no_files_takes_a_machine_only_from_the_launcher(tmp_path):
    flag, guarded = f"--papi-machine={machine_file(tmp_path)}", compile_c("no_files.c")
    assert "does not let flags name files" in run(guarded, "+RTS", "-ao", flag, status=2).stderr
    assert "page-faults" in run(PAPIRTS, "run", "-ao", flag, guarded).stderr


def test_host_needs_a_calibration_of_this_cpu(tmp_path):
    env = {"XDG_CACHE_HOME": tmp_path}
    assert "has not been measured; run papirts calibrate" in refusal("host", env=env)
    machine_file(tmp_path / "papirts")
    assert re.search("another CPU .Imagined 9000.*run papirts calibrate again", refusal("host", env=env))
    machine_file(tmp_path / "papirts", MACHINE[:40])
    assert re.search("papirts/machine: it is cut short.*run papirts calibrate again", refusal("host", env=env))


@needs_simulator
def test_host_is_the_stored_calibration(tmp_path):
    env = {"XDG_CACHE_HOME": tmp_path}
    machine_file(tmp_path / "papirts")
    this_cpu = re.search(r"this one is (.*)\)", refusal("host", env=env))[1]
    machine_file(tmp_path / "papirts", MACHINE.replace("Imagined 9000", this_cpu))
    assert modelled(launch(f"{QUICK} --papi-machine=host", "true", env=env)[0]) == (48, 2048, 6, 450)


def test_calibrate_refuses_a_bad_output_before_it_measures(tmp_path):
    said = run(PAPIRTS, "calibrate", f"--output={tmp_path}/missing/machine", status=2).stderr
    assert "cannot write" in said and "measuring" not in said


@needs_simulator
def test_two_machines_are_not_compared_added_up_or_resumed(tmp_path):
    make_suite(tmp_path, echoing="echo 1 2")
    job = "--suite=suite", "--repeats=2", f"{SIMULATED} --papi-machine=machine"
    machine_file(tmp_path)
    bench(tmp_path, *job)
    assert {modelled(report) for report in results(tmp_path).values()} == {(48, 2048, 6, 450)}
    bench(tmp_path, *job, "--resume")
    machine_file(tmp_path, MACHINE.replace("width = 6", "width = 3"))
    assert "cannot be used" in bench(tmp_path, *job, "--resume", status=2).stderr
    bench(tmp_path, *job, "--output=narrow")
    said = compare("results", "narrow", cwd=tmp_path, status=2)
    assert "the modelled machine (width of 6 and 3)" in " ".join((said.stdout + said.stderr).split())
    assert "another --papi-machine" in run(PAPIRTS, "report", "results", "narrow", cwd=tmp_path, status=2).stderr
    summed = json.loads(run(PAPIRTS, "report", "--format=json", "narrow", cwd=tmp_path).stdout)
    assert modelled(summed) == (48, 2048, 3, 450)


@needs_simulator
def test_the_stall_preset_simulates_time_and_no_other_does():
    report, result = measure(program("pages"), "-s -as --papi-source=sim")
    assert set(report["events"]) == {"cycles", "instructions", "stalls-frontend", "stalls-branch", "stalls-backend",
                                     "stalls-memory", "l1i-misses", "branch-misses", "first-touches"}
    assert all(count(report, "total", event) > 0 for event in report["events"])
    assert "tens of times slower" in result.stderr
    assert "Where the cycles go" in result.stderr and "no prefetcher" not in " ".join(result.stderr.split())
    report, result = measure(program("pages"), "-s -a1 -a2 -a3 -ab -ae -at --papi-source=sim")
    assert "cycles" not in report["events"] and "no prefetcher" in " ".join(result.stderr.split())


def test_on_hardware_the_stall_preset_has_none_of_the_simulators_events(tmp_path):
    report, _ = measure(program("pages"), "-as", env=fake_pmu(tmp_path))
    assert list(report["events"]) == ["cycles", "instructions", "stalls-frontend", "stalls-backend"]
