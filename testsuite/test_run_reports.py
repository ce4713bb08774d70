"""No report is lost, and none is taken for another run's: crashes, earlier files, exec and children."""

import json
import os
import resource
import shutil

import pytest

from ghc_support import link, needs_ghc
from pmu_support import fake_pmu
from run_support import PAPIRTS, launch
from sample_support import need_sampling
from support import compile_c, count, needs_simulator, run

SIMULATED = "-a+instructions --papi-source=sim"
PYTHON = "/usr/bin/python3"


def endings():
    return compile_c("endings.c")


def files_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if not path.name.startswith("core")}


def read(path):
    return json.loads(path.read_text())


@pytest.mark.parametrize("ending, status", [("_exit", 5), (11, -11), (15, -15), (9, -9)])
def test_a_linked_programs_report_survives_its_end(ending, status):
    report, _ = launch("-ao", endings(), ending, status=status)
    assert report["host"]["name"] == "toy" and report["phases"]["gc"]["entries"] == 1
    assert count(report, "mutator", "page-faults") == pytest.approx(1000, abs=50)
    assert "pages" in json.dumps(report["regions"]) and '"heap": "large"' in json.dumps(report)
    assert report["program"].get("exit-status", -report["program"].get("signal", 0)) == status


@needs_simulator
@pytest.mark.parametrize("ending, status, worth", [("_exit", 5, "simulated"), (9, -9, "partial")])
def test_a_linked_programs_own_flags_hold_after_its_end(tmp_path, ending, status, worth):
    run(PAPIRTS, "run", "-ao", endings(), "spin", ending, "+RTS", *SIMULATED.split(), "--papi-json=own.json",
        cwd=tmp_path, status=status)
    report = read(tmp_path / "own.json")
    assert report["events"]["instructions"]["status"] == worth and "+RTS" not in report["program"]["argv"]


def test_a_linked_programs_profile_and_trace_survive_a_crash(tmp_path):
    need_sampling()
    report, _ = launch("-ao --papi-sample=cpu-time-ns --papi-trace=t.json", endings(), *["spin"] * 20, 11, status=-11,
                       cwd=tmp_path)
    assert report["profile"]["phases"]["mutator"]["samples"] > 0 and '"pages"' in (tmp_path / "t.json").read_text()


def test_a_linked_child_that_crashes_is_reported(tmp_path):
    run(PAPIRTS, "run", "--children", "-ao", "--papi-json=r.json", "sh", "-c", f"{endings()} 9; true", cwd=tmp_path)
    child, = tmp_path.glob("r-*.json")
    assert read(child)["host"]["name"] == "toy"


@needs_ghc
def test_ghcs_own_statistics_file_still_gets_the_summary(tmp_path):
    run(PAPIRTS, "run", "-ao", link("Tiny.hs", "-rtsopts"), "+RTS", "-sstatistics", cwd=tmp_path)
    assert "bytes allocated" in files_in(tmp_path)["statistics"] and "CPU counters" in files_in(tmp_path)["statistics"]


def start(launched, flags, *arguments, **options):
    if launched:
        return run(PAPIRTS, "run", *flags.split(), "--", endings(), *arguments, **options)
    return run(endings(), *arguments, "+RTS", *flags.split(), "-RTS", **options)


@pytest.mark.parametrize("launched", [False, True])
@pytest.mark.parametrize("events", ["-ao", pytest.param(SIMULATED, marks=needs_simulator)])
def test_every_earlier_output_is_set_aside_once(tmp_path, launched, events):
    for name in "r.json", "r.txt", "t.json":
        (tmp_path / name).write_text("earlier")
        (tmp_path / name).chmod(0o600)
    start(launched, f"{events} --papi-json=r.json -sr.txt --papi-trace=t.json", cwd=tmp_path)
    found = files_in(tmp_path)
    assert len(found) == 6 and all((text == "earlier") == name.endswith(".old") for name, text in found.items())
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


@pytest.mark.parametrize("launched", [False, True])
@pytest.mark.parametrize("flag, argument, status", [("-a+nonsense", "spin", 2), ("-ao", "refuse", 1)])
def test_a_start_that_fails_changes_no_file(tmp_path, launched, flag, argument, status):
    (tmp_path / "r.json").write_text("earlier")
    (tmp_path / "r.json.old").write_text("earliest")
    start(launched, f"--papi-json=r.json {flag}", argument, cwd=tmp_path, status=status)
    run(PAPIRTS, "run", "--papi-json=r.json", "./missing", cwd=tmp_path, status=127)
    assert files_in(tmp_path) == {"r.json": "earlier", "r.json.old": "earliest"}


def test_a_folder_reads_the_same_with_files_that_were_set_aside(tmp_path):
    for _ in range(2):
        start(False, "-ao --papi-json=r.json", cwd=tmp_path)
    with_old = run(PAPIRTS, "report", tmp_path)
    (tmp_path / "r.json.old").unlink()
    without = run(PAPIRTS, "report", tmp_path)
    assert (with_old.stdout, with_old.stderr) == (without.stdout, without.stderr)


@needs_simulator
@pytest.mark.parametrize("successor", ["true", "itself"])
def test_simulated_work_before_an_exec_makes_the_count_partial(successor):
    report, _ = launch(SIMULATED, endings(), "spin", "exec", endings() if successor == "itself" else successor)
    assert report["events"]["instructions"]["status"] == "partial"
    assert report["events"]["instructions"]["reason-code"] == "work-before-exec"


def test_measured_work_before_an_exec_makes_all_but_the_kernels_counts_partial(tmp_path):
    script = f"import os, time\nwhile time.process_time() < 0.1: pass\nos.execv('{endings()}', ['endings'])"
    report, _ = launch("-a+l1d-misses -ao", PYTHON, "-c", script, env=fake_pmu(tmp_path))
    assert report["events"]["l1d-misses"]["reason-code"] == "work-before-exec"
    assert count(report, "total", "cpu-time-ns") > 1e8 and report["events"]["page-faults"]["status"] == "exact"


@needs_simulator
def test_ordinary_wrappers_spoil_nothing():
    report, _ = launch(SIMULATED, "env", "bash", "-c", f"exec sh -c 'exec {endings()}'")
    assert report["events"]["instructions"]["status"] == "simulated" and report["warnings"] == []


@needs_simulator
def test_a_linked_program_on_its_own_is_told_what_an_exec_loses():
    errors = start(False, SIMULATED, "spin", "exec", "true", env={"PATH": f"/missing:{os.environ['PATH']}"}).stderr
    assert errors.count("simulated instructions so far are in no report") == 1


def test_a_child_keeps_its_report_when_it_becomes_a_program_without_a_runtime(tmp_path):
    script = "import os, time\nwhile time.process_time() < 0.05: pass\nos.execv('/bin/true', ['true'])"
    run(PAPIRTS, "run", "--children", "-ao", "--papi-json=r.json", "sh", "-c", f'{PYTHON} -c "$0"; true', script,
        cwd=tmp_path)
    child, = tmp_path.glob("r-*.json")
    assert read(child)["events"]["cpu-time-ns"]["status"] == "partial"


def test_children_with_one_pid_each_keep_their_report(tmp_path):
    namespace = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    same_pid = compile_c("same_pid.c", library=False)
    if not shutil.which("unshare") or run(*namespace, same_pid, "true", status=None).returncode != 0:
        pytest.skip("this user cannot choose pids in a namespace")
    run(*namespace, PAPIRTS, "run", "--children", "-ao", "--papi-json=r.json", same_pid,
        f"exec {PYTHON} -c pass", "exec /bin/true", f"exec {endings()}", f"exec {PYTHON} -c 0", cwd=tmp_path)
    assert {path.name: read(path)["program"]["argv"][-1] for path in tmp_path.glob("r-*")} == {
        "r-500.json": "pass", "r-500-2.json": str(endings()), "r-500-3.json": "0"}


USE_UP_DESCRIPTORS = """
import os, threading
done = threading.Event()
for _ in range(40):
    threading.Thread(target=done.wait).start()
if os.fork() == 0:
    pages = bytearray(1 << 22)
    os._exit(0)
os.wait()
done.set()
"""


def test_a_forked_child_has_its_whole_share_of_descriptors(tmp_path):
    run(PAPIRTS, "run", "--children", "-a+l1d-misses", "--papi-json=r.json", PYTHON, "-c", USE_UP_DESCRIPTORS,
        cwd=tmp_path, env=fake_pmu(tmp_path), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    child, = tmp_path.glob("r-*.json")
    assert read(tmp_path / "r.json")["events"]["l1d-misses"]["reason-code"] == "counters-not-opened"
    assert count(read(child), "total", "l1d-misses") > 1000


AWAIT_SMALL_MEMORY = """
import os, sys, time
for _ in range(10):
    if os.fork() == 0:
        os._exit(0)
    os.wait()
for _ in range(3000):
    if os.stat(os.environ["PAPIRTS_LAUNCH"]).st_blocks * 512 < 10 << 20:  # this process's own journal has 4 MiB
        sys.exit(0)
    time.sleep(0.01)
sys.exit(1)
"""


def test_children_that_have_ended_give_back_their_journals(tmp_path):
    run(PAPIRTS, "run", "--children", "-ao", "--papi-trace=t.json", PYTHON, "-c", AWAIT_SMALL_MEMORY, cwd=tmp_path)
    assert len(list(tmp_path.glob("t-*.json"))) == 10
