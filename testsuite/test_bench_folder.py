"""The result folder of papirts bench: replacing a job, resuming one, and shards."""

import json
import shutil
import signal
import subprocess
import time

import pytest

from bench_support import ONCE, SIMULATED, bench, build_c, make_suite, results
from run_support import PAPIRTS
from support import needs_simulator, run

GATE = "--fail-above=total:page-faults=900%"


def build(folder, number, *options):
    build_c(folder / "p", f"int number = {number}; int main(void) {{ return 0; }}", *options)


def run_ids(folder):
    return {report["run"]["id"] for report in results(folder).values()}


def interrupt(folder, job, number):
    """Sends the signal once the job's program has made the file `waiting`."""
    process = subprocess.Popen([PAPIRTS, "bench", *job], cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    while not (folder / "waiting").exists():
        assert process.poll() is None
        time.sleep(0.02)
    assert "another papirts bench" in bench(folder, *job, status=2).stderr
    process.send_signal(number)
    assert process.communicate()[0] == b"" and process.returncode == -number


def test_the_same_command_measures_again(tmp_path):
    bench(tmp_path, "--flags=-ao", "--repeats=3", "true")
    earlier = run_ids(tmp_path)
    assert "replaced" not in bench(tmp_path, *ONCE, "true").stderr
    assert not run_ids(tmp_path) & earlier
    assert sorted(path.name for path in (tmp_path / "results").iterdir()) == ["job.txt", "true.1.1.json"]


def test_a_job_of_variants_is_replaced_whole(tmp_path):
    bench(tmp_path, *ONCE, "--variant=a", "true %v")
    bench(tmp_path, *ONCE, "--output=./results//", "true")
    assert sorted(path.name for path in (tmp_path / "results").iterdir()) == ["job.txt", "true.1.1.json"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_job_cleans_up_and_resumes(tmp_path, number):
    job = ["--flags=-ao", "--repeats=4", "--warm-up=0", "--cleanup=echo >>cleaned",
           "sh -c 'echo >>log; test $(wc -l <log) != 3 || { touch waiting; sleep 100; }'"]
    interrupt(tmp_path, job, number)
    saved = run_ids(tmp_path)
    assert (tmp_path / "cleaned").exists()
    bench(tmp_path, *job, "--resume")
    assert len(saved) == 2 and len(run_ids(tmp_path)) == 4 and saved < run_ids(tmp_path)
    assert "other flags, commands" in bench(tmp_path, "--flags=-ao", "--resume", "true", status=2).stderr


def test_a_replaced_job_is_kept_until_a_new_one_is_whole_and_never_passes_for_it(tmp_path):
    job = "--flags=-ao", "--repeats=3", "sh script"
    (tmp_path / "script").write_text(":")
    bench(tmp_path, *job)
    shutil.copytree(tmp_path / "results", tmp_path / "before")
    (tmp_path / "script").write_text("touch waiting; sleep 100")
    interrupt(tmp_path, job, signal.SIGTERM)
    run(PAPIRTS, "compare", "before", "results", GATE, cwd=tmp_path, status=2)
    (tmp_path / "script").write_text("exit 1")
    bench(tmp_path, *job, status=2)
    run(PAPIRTS, "compare", "before", "results", GATE, cwd=tmp_path, status=2)
    run("diff", "-r", "before", "results/.replaced/1", cwd=tmp_path)
    (tmp_path / "script").write_text(":")
    bench(tmp_path, *job)
    assert not (tmp_path / "results/.replaced").exists()


@pytest.mark.parametrize("command", ["./p", "env ./p", "sh -c 'exec ./p </dev/null'", "sh exec.sh", "sh child.sh"])
def test_a_rebuilt_program_is_not_resumed_however_it_is_started(tmp_path, command):
    (tmp_path / "exec.sh").write_text("exec ./p")
    (tmp_path / "child.sh").write_text("./p; :")
    build(tmp_path, 1)
    bench(tmp_path, *ONCE, command)
    build(tmp_path, 1)
    assert "had 1 of the runs" in bench(tmp_path, *ONCE, "--resume", command).stderr
    build(tmp_path, 2)
    assert "another version of" in bench(tmp_path, *ONCE, "--resume", "--warm-up=0", command, status=2).stderr


def test_a_rebuilt_library_is_not_resumed(tmp_path):
    build_c(tmp_path / "libx.so", "int x = 1;", "-shared")
    build(tmp_path, 1, "-Wl,--no-as-needed", f"-L{tmp_path}", "-lx", f"-Wl,-rpath,{tmp_path}")
    bench(tmp_path, *ONCE, "./p")
    build_c(tmp_path / "libx.so", "int x = 2;", "-shared")
    assert "libx.so" in bench(tmp_path, *ONCE, "--resume", "./p", status=2).stderr


def test_a_static_program_is_resumed_only_where_it_is_known(tmp_path):
    build(tmp_path, 1, "-static")
    for command, status in ("env ./p", 2), ("./p", 0):
        bench(tmp_path, *ONCE, command)
        bench(tmp_path, *ONCE, "--resume", command, status=status)
    build(tmp_path, 2, "-static")
    bench(tmp_path, *ONCE, "--resume", "./p", status=2)


@pytest.mark.parametrize("command", [
    "sh data/a.sh", "a.sh", "sh -c 'exec cat <data/a.sh >output'", "sh -c 'cd data && exec sh a.sh'",
    "dd if=data/a.sh of=output", "sh -c 'exec cat data/*.sh'", "sh -c 'exec cat \"$FILE\"'"])
def test_an_edited_script_or_input_is_not_resumed(tmp_path, command):
    (tmp_path / "data").mkdir()
    script, env = tmp_path / "data/a.sh", {"PATH": f"/usr/bin:/bin:{tmp_path}/data", "FILE": "data/a.sh"}
    script.write_text("#!/bin/sh\n: 1\n")
    script.chmod(0o755)
    bench(tmp_path, *ONCE, command, env=env)
    bench(tmp_path, *ONCE, "--resume", command, env=env)
    script.write_text("#!/bin/sh\n: 2\n")
    assert "another version" in bench(tmp_path, *ONCE, "--resume", command, env=env, status=2).stderr


def test_a_program_that_is_rebuilt_during_its_runs_fails(tmp_path):
    build(tmp_path, 2)
    (tmp_path / "p").rename(tmp_path / "q")
    build(tmp_path, 1)
    errors = bench(tmp_path, *ONCE, "--prepare=test ! -e once || cp q p; touch once", "./p", status=2).stderr
    assert "p changed between its runs" in errors


@needs_simulator
def test_simulated_runs_are_resumed_unless_their_model_is_another(tmp_path):
    job = SIMULATED, "--repeats=1", "--resume", "true"
    bench(tmp_path, *job)
    assert "had 1 of the runs" in bench(tmp_path, *job).stderr
    report = results(tmp_path)["true.1.1.json"]
    report["simulation"]["model"] += 1
    (tmp_path / "results/true.1.1.json").write_text(json.dumps(report))
    assert "another model" in bench(tmp_path, *job, status=2).stderr


def test_a_note_with_a_byte_order_mark_and_crlf_is_the_same_job(tmp_path):
    bench(tmp_path, *ONCE, "true")
    note = tmp_path / "results/job.txt"
    note.write_bytes(b"\xef\xbb\xbf" + note.read_bytes().replace(b"\n", b"\r\n"))
    assert "had 1 of the runs" in bench(tmp_path, *ONCE, "--resume", "true").stderr


def test_a_folder_of_the_first_release_is_replaced_but_not_resumed(tmp_path):
    bench(tmp_path, *ONCE, "true")
    (tmp_path / "results/job.txt").write_text("papirts bench: measured, GHCRTS \nflags -ao\ntrue =: true 0123\n")
    assert "earlier release" in bench(tmp_path, *ONCE, "--resume", "true", status=2).stderr
    bench(tmp_path, *ONCE, "true")


@pytest.mark.parametrize("second_build, second_flags, status", [(1, "-ao", 0), (2, "-ao", 2), (1, "-a+page-faults", 2)])
def test_shards_that_are_copied_together_must_be_of_one_build_and_job(tmp_path, second_build, second_flags, status):
    for shard, number, flags in (1, 1, "-ao"), (2, second_build, second_flags):
        checkout = tmp_path / str(shard)
        checkout.mkdir()
        build(checkout, number)
        bench(checkout, f"--flags={flags}", "--repeats=4", f"--shard={shard}/2", checkout / "p")
    for path in (tmp_path / "2/results").glob("*.json"):
        shutil.copy(path, tmp_path / "1/results")
    errors = bench(tmp_path / "1", "--flags=-ao", "--repeats=4", "--resume", "./p", status=status).stderr
    assert ("cannot be used" if status else "had 4 of the runs") in errors


def test_a_shard_of_another_build_adds_nothing_to_the_folder(tmp_path):
    for shard, status in (1, 0), (2, 2):
        build(tmp_path, shard)
        bench(tmp_path, "--flags=-ao", "--repeats=2", f"--shard={shard}/2", "./p", status=status)
    assert list(results(tmp_path)) == ["p.1.1.json"]


def test_without_repeats_a_shard_gets_whole_programs(tmp_path):
    bench(tmp_path, "--flags=-ao", "--budget=0", "--shard=2/2", "--name=a", "--name=b", "true", "true")
    assert sorted(results(tmp_path)) == [f"b.{repeat}.1.json" for repeat in range(1, 6)]


@pytest.mark.parametrize("name", ["mine.json", ".mine.json"])
def test_a_folder_of_other_files_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    assert "not this job's" in bench(tmp_path, "--output=.", "--fresh", "true", status=2).stderr
    assert (tmp_path / name).exists()


def test_fresh_deletes_only_its_own_job_and_follows_a_link(tmp_path):
    job = "--flags=-ao", "--repeats=1"
    (tmp_path / "results").mkdir()
    (tmp_path / "link").symlink_to("results")
    bench(tmp_path, *job, "--output=results/before", "true")
    bench(tmp_path, *job, "--output=link", "--fresh", "--name=old", "true")
    bench(tmp_path, *job, "--output=link", "--fresh", "--name=new", "true")
    assert sorted(results(tmp_path)) == ["before/true.1.1.json", "new.1.1.json"]
    (tmp_path / "results/mine.json").write_text("{}")
    bench(tmp_path, *job, "--fresh", "true", status=2)
    assert len(results(tmp_path)) == 3


def test_a_failure_beyond_the_repeats_that_are_asked_for_still_fails(tmp_path):
    job = "--flags=-ao", "--resume", "--warm-up=0", "sh -c 'echo >>log; test $(wc -l <log) != 4'"
    bench(tmp_path, *job, status=2)
    assert "raise --repeats" in bench(tmp_path, *job, "--repeats=3", status=2).stderr
    assert "failed" not in bench(tmp_path, *job).stdout


@pytest.mark.parametrize("file, text", [("p.faststdout", "3\n"), ("benchmark", "fast = 1 2\ndeterministic = no\n")])
def test_a_suite_that_changed_is_not_resumed(tmp_path, file, text):
    make_suite(tmp_path, p="cat")
    job = "--suite=suite", "--flags=-ao", "--repeats=1"
    bench(tmp_path, *job)
    (tmp_path / "suite/p" / file).write_text(text)
    assert "leave out --resume" in bench(tmp_path, *job, "--resume", status=2).stderr


def test_the_gate_misses_no_shard_that_both_sides_lack(tmp_path):
    job = "--flags=-ao", "--repeats=2", "--name=a", "--name=b", "true", "true"
    gate = PAPIRTS, "compare", "results", "results", GATE
    for shard in 1, 2:
        bench(tmp_path, *job, f"--shard={shard}/4")
    assert "2 programs, and only 1 have results" in run(*gate, cwd=tmp_path, status=2).stderr
    bench(tmp_path, *job, "--resume")
    run(*gate, cwd=tmp_path)


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_shards_under_gnu_parallel_do_each_run_once(tmp_path):
    make_suite(tmp_path, **{name: "cat" for name in "abc"})
    job = "--suite=suite", "--flags=-ao", "--repeats=3", "--warm-up=0"
    run("parallel", "--will-cite", "-j4", PAPIRTS, "bench", *job, "--shard={}/4", ":::", 1, 2, 3, 4, cwd=tmp_path,
        env={"HOME": tmp_path})
    made = run_ids(tmp_path)
    assert "page-faults" in bench(tmp_path, *job, "--resume").stdout
    assert len(made) == 9 and run_ids(tmp_path) == made
