"""papirts bench and the suite."""

import json
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from ghc_support import needs_ghc
from pmu_support import fake_pmu, program
from run_support import PAPIRTS
from support import BUILD, ROOT, count, needs_simulator, run, without_hardware

SUITE = ROOT / "benchmarks"


def bench(folder, *arguments, **options):
    return run(PAPIRTS, "bench", *arguments, cwd=folder, **options)


def results(folder):
    return {str(path.relative_to(folder / "results")): json.loads(path.read_text()) for path in folder.rglob("*.json")}


def test_variants_take_turns_after_a_warm_up_and_their_values_stay_text(tmp_path):
    odd = "$(touch ran) ;'x"
    result = bench(tmp_path, "--flags=-ao", "--repeats=2", "--variant=a", f"--variant=../b={odd}", "--name=my name",
                   "sh -c 'echo \"$0\" >>log' %v")
    assert (tmp_path / "log").read_text().splitlines() == ["a", "a", odd, odd, odd, "a"]
    assert sorted(results(tmp_path)) == [f"{variant}/my%20name.{i}.1.json"
                                         for variant in ("%2E.%2Fb", "a") for i in (1, 2)]
    assert "[4/4]" in result.stderr and "left" in result.stderr and "Best: " in result.stdout
    assert not (tmp_path / "ran").exists()


def make_suite(folder, **scripts):
    for name, script in scripts.items():
        (folder / "suite" / name).mkdir(parents=True)
        for file, text in {"benchmark": "fast = 1 2\r\n", f"{name}.faststdout": "1 2\n", f"{name}.stdin": "1 2\n",
                           name: f"#!/bin/sh\n{script}\n"}.items():
            (folder / "suite" / name / file).write_text(text)
        (folder / "suite" / name / name).chmod(0o755)


def test_what_goes_wrong_is_recorded_as_a_failure(tmp_path):
    make_suite(tmp_path, good='echo "$@"', reads="cat", wrong="echo 3", fails="echo oh no >&2; exit 4",
               slow="sleep 100")
    result = bench(tmp_path, "--suite=suite", "--flags=-ao", "--repeats=1", "--timeout=2", status=2)
    reasons = {name.split(".")[0]: saved.get("reason", "") for name, saved in results(tmp_path).items()}
    assert reasons["good"] == reasons["reads"] == "" and "differs from" in reasons["wrong"]
    assert reasons["fails"] == "it exited with status 4 (oh no)" and reasons["slow"] == "it took more than 2 s"
    assert "3 run(s) failed" in result.stderr
    gate = run(PAPIRTS, "compare", "results", "results", "--fail-above=total:page-faults=9%", cwd=tmp_path, status=2)
    assert "of wrong: in results, it failed" in gate.stderr


def test_a_suites_patterns_match_in_its_folder_and_a_byte_order_mark_is_forgiven(tmp_path):
    make_suite(tmp_path, p='echo "$@"')
    for file, text in {"suite/p/benchmark": "fast = *.txt\n", "suite/p/p.faststdout": "\ufeffits.txt\r\n",
                       "suite/p/its.txt": "", "ours.txt": ""}.items():
        (tmp_path / file).write_text(text, encoding="utf-8")
    bench(tmp_path, "--suite=suite", "--flags=-ao", "--repeats=1")
    assert results(tmp_path)["p.1.1.json"]["program"]["argv"][1:] == ["its.txt"]


def test_options_that_are_lists_add_up(tmp_path):
    make_suite(tmp_path, **dict.fromkeys("abc", 'test "$GHCRTS" = "-A1m -G3" && cat'))
    bench(tmp_path, "--suite=suite", "--only=a", "--only=c", "--flags=-a+page-faults", "--flags=-a+cpu-time-ns",
          "--rts=-A1m", "--rts=-G3", "--repeats=1")
    assert {name: list(report["events"]) for name, report in results(tmp_path).items()} == dict.fromkeys(
        ["a.1.1.json", "c.1.1.json"], ["page-faults", "cpu-time-ns"])


def test_an_interrupted_job_resumes_and_another_is_refused(tmp_path):
    job = ["--flags=-ao", "--repeats=4", "--warm-up=0", "sh -c 'echo >>log; test $(wc -l <log) != 3 || sleep 100'"]
    first = subprocess.Popen([PAPIRTS, "bench", *job], cwd=tmp_path, stderr=subprocess.DEVNULL)
    while not (tmp_path / "log").exists() or len((tmp_path / "log").read_text()) < 3:
        time.sleep(0.02)
    first.terminate()
    assert first.wait() == -signal.SIGTERM
    saved = results(tmp_path)
    bench(tmp_path, *job)
    assert len(saved) == 2 and len(results(tmp_path)) == 4 and len((tmp_path / "log").read_text()) == 5
    assert all(results(tmp_path)[name] == report for name, report in saved.items())
    assert "other flags, commands or executables" in bench(tmp_path, "--flags=-ao", "true", status=2).stderr
    bench(tmp_path, "--flags=-ao", "--fresh", "--repeats=1", "true")
    assert list(results(tmp_path)) == ["true.1.1.json"]


def test_a_program_whose_name_starts_with_a_dot_is_run(tmp_path):
    make_suite(tmp_path, **{".x": "cat", "y": "cat"})
    bench(tmp_path, "--suite=suite", "--flags=-ao", "--repeats=1")
    assert sorted(report["program"]["name"] for report in results(tmp_path).values()) == [".x", "y"]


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


def test_a_program_on_the_path_that_changed_is_not_resumed(tmp_path):
    make_suite(tmp_path, tool="true")
    job, env = ("--flags=-ao", "--repeats=1", "tool"), {"PATH": f"/usr/bin:/bin:{tmp_path}/suite/tool"}
    bench(tmp_path, *job, env=env)
    assert "has 1 of the runs already" in bench(tmp_path, *job, env=env).stderr
    (tmp_path / "suite/tool/tool").write_text("#!/bin/sh\nsleep 0\n")
    assert "other flags, commands or executables" in bench(tmp_path, *job, env=env, status=2).stderr


def test_a_failure_beyond_the_repeats_that_are_asked_for_still_fails(tmp_path):
    job = "--flags=-ao", "--warm-up=0", "sh -c 'echo >>log; test $(wc -l <log) != 4'"
    bench(tmp_path, *job, status=2)
    assert "raise --repeats" in bench(tmp_path, *job, "--repeats=3", status=2).stderr
    assert "failed" not in bench(tmp_path, *job).stdout


@pytest.mark.parametrize("file, text", [("p.faststdout", "3\n"), ("benchmark", "fast = 1 2\ndeterministic = no\n")])
def test_a_suite_that_changed_is_not_resumed(tmp_path, file, text):
    make_suite(tmp_path, p="cat")
    job = "--suite=suite", "--flags=-ao", "--repeats=1"
    bench(tmp_path, *job)
    (tmp_path / "suite/p" / file).write_text(text)
    assert "give --fresh to delete" in bench(tmp_path, *job, status=2).stderr


def test_the_note_and_the_file_names_are_those_of_stored_folders(tmp_path):
    """Or a job could not be resumed after an upgrade. The hashes are published ones of FNV-1a."""
    make_suite(tmp_path, **{"p~q": "printf a"})
    for file, text in {"p~q.faststdout": "a", "p~q.stdin": "foobar"}.items():
        (tmp_path / "suite/p~q" / file).write_text(text)
    bench(tmp_path, "--suite=suite", "--flags=-ao", "--repeats=1", "--rts=%v", "--variant=v=-G2")
    assert re.fullmatch(r"papirts bench: measured, GHCRTS %v\nflags -ao\n"
                        r"p~q v=-G2: p~q \w{16} \[1] \[2] <85944171f73967e8\np~q prints af63dc4c8601ec8c\n",
                        (tmp_path / "results/job.txt").read_text())
    assert list(results(tmp_path)) == ["v/p%7Eq.1.1.json"]


def test_temporary_files_are_in_tmpdir_and_none_is_left(tmp_path):
    chosen = tmp_path.resolve() / "chosen"
    chosen.mkdir()
    (tmp_path / "look.sh").write_text('seen=$(readlink /proc/$$/fd/1 /proc/$$/fd/2); echo "$seen" >seen\n')
    bench(tmp_path, "--flags=-ao", "--repeats=1", "sh look.sh", env={"TMPDIR": chosen})
    assert [Path(line).parent for line in (tmp_path / "seen").read_text().splitlines()] == [chosen, chosen]
    assert list(chosen.iterdir()) == []


def test_a_tmpdir_that_is_missing_does_not_stop_a_job(tmp_path):
    make_suite(tmp_path, p="cat")
    bench(tmp_path, "--suite=suite", "--flags=-ao", "--repeats=1", env={"TMPDIR": tmp_path / "missing"})
    assert count(results(tmp_path)["p.1.1.json"], "total", "page-faults") > 0


def test_a_hang_up_that_is_ignored_stays_so_for_the_program(tmp_path):
    run("nohup", PAPIRTS, "bench", "--flags=-ao", "--repeats=1", "sh -c 'kill -HUP $$'", cwd=tmp_path)
    bench(tmp_path, "--flags=-ao", "--repeats=1", "--fresh", "sh -c 'kill -HUP $$'", status=2,
          preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    assert results(tmp_path)["sh.1.1.json"]["reason"] == "it was killed by signal 1"


@needs_simulator
def test_a_simulated_failure_is_explained_by_the_programs_words_alone(tmp_path):
    make_suite(tmp_path, silent="exit 3", speaks="echo 'weather: simulating, day 2' >&2; exit 3",
               looks="env | grep ANNOUNCED; cat")
    errors = bench(tmp_path, "--suite=suite", "--flags=-a+instructions --papi-source=sim", status=2).stderr
    assert {name.split(".")[0]: saved.get("reason") for name, saved in results(tmp_path).items()} == {
        "silent": "it exited with status 3", "speaks": "it exited with status 3 (weather: simulating, day 2)",
        "looks": None}
    assert errors.count("times slower") == 1


def test_the_gate_misses_no_shard_that_both_sides_lack(tmp_path):
    job = "--flags=-ao", "--repeats=2", "--name=a", "--name=b", "true", "true"
    gate = PAPIRTS, "compare", "results", "results", "--fail-above=total:page-faults=9%"
    for shard in 1, 2:
        bench(tmp_path, *job, f"--shard={shard}/4")
    assert "2 programs, and only 1 have results" in run(*gate, cwd=tmp_path, status=2).stderr
    bench(tmp_path, *job)
    run(*gate, cwd=tmp_path)


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_shards_under_gnu_parallel_do_each_run_once(tmp_path):
    make_suite(tmp_path, **{name: f'echo {name} >>../../log; echo "$@"' for name in "abc"})
    job = "--suite=suite", "--flags=-ao", "--repeats=3", "--warm-up=0"
    run("parallel", "--will-cite", "-j4", PAPIRTS, "bench", *job, "--shard={}/4", ":::", 1, 2, 3, 4, cwd=tmp_path,
        env={"HOME": tmp_path})
    assert "page-faults" in bench(tmp_path, *job).stdout
    assert sorted((tmp_path / "log").read_text().split()) == list("aaabbbccc") and len(results(tmp_path)) == 9


def test_events_that_do_not_fit_are_spread_over_runs(tmp_path):
    bench(tmp_path, "--flags=-a1 -a2 -ao", "--spread", "--repeats=1", program("pages"),
          env=fake_pmu(tmp_path, counters=3))
    assert [list(report["events"]) for _, report in sorted(results(tmp_path).items())] == [
        ["cycles", "instructions", "cpu-time-ns", "page-faults", "context-switches"],
        ["l1d-accesses", "l1d-misses"], ["l2-accesses", "l2-misses"]]


@pytest.mark.parametrize("arguments, message", [
    ([], "either --suite or commands"), (["--repeats=0", "true"], "--repeats: 0 is not"),
    (["--shard=3/2", "true"], "a shard reads like"), (["--flags=-a9", "true"], "no such flag"),
    (["--sweep=-A=8m..1m", "true"], "a range goes up"), (["--variant=a", "true"], "would all be the same"),
    (["true", "true"], "give each a --name"), (["true | false"], "not a simple command"),
    (["--sweep=-A=1m,2m", "--sweep=-G=2,3", "true"], "give --sweep only once"),
])
def test_bad_usage_runs_nothing(tmp_path, arguments, message):
    assert message in bench(tmp_path, *arguments, status=2).stderr and list(tmp_path.iterdir()) == []


def test_the_warnings_of_the_reports_are_shown_once(tmp_path):
    job = "--flags=-ao", "--repeats=2", "true"
    bench(tmp_path, *job)
    for name, report in results(tmp_path).items():
        (tmp_path / "results" / name).write_text(json.dumps({**report, "warnings": ["it paused"]}))
    assert bench(tmp_path, *job).stdout.count("Warning for true: it paused.") == 1


@needs_simulator
def test_the_advice_for_a_redirection_counts_the_program(tmp_path):
    (tmp_path / "input").write_text("line\n" * 100000)
    advice = bench(tmp_path, "md5sum <input", status=2).stderr.split('"')[3]
    bench(tmp_path, "--flags=-a+instructions --papi-source=sim", "md5sum input",
          advice.replace("PROGRAM", "md5sum").replace("FILE", "input"))
    direct, redirected = (count(results(tmp_path)[f"{name}.1.1.json"], "total", "instructions")
                          for name in ("md5sum", "sh"))
    assert redirected == pytest.approx(direct, rel=0.05)


def make(*settings, **options):
    if not (BUILD / "lib/libpapirts-boehm.so").exists():
        pytest.skip("the suite needs bdw-gc")
    # MAKE=true: papirts is built already, perhaps with settings that this make does not know.
    run("make", "-C", SUITE, "-j2", f"BUILD={BUILD}", "built")
    return run("make", "-C", SUITE, f"BUILD={BUILD}", "MAKE=true", *settings, **options)


@needs_ghc
@needs_simulator
def test_make_papi_1_runs_the_whole_suite(tmp_path):
    result = make("papi=1", f"results={tmp_path}/results", "BENCH_FLAGS=--flags='-a1 --papi-source=sim' --repeats=1")
    saved = results(tmp_path)
    assert len(saved) == 10 and "l1d-misses (simulated)" in result.stdout
    lines, passes = (8 << 20) // 64, 100
    assert count(saved["array-walk.1.1.json"], "mutator", "l1d-misses") == pytest.approx(lines * (passes + 1), rel=0.01)


@needs_ghc
@without_hardware
def test_make_papi_s_says_why_there_are_no_stalls(tmp_path):
    assert "stalls-backend is unavailable: " in make("papi=s", f"results={tmp_path}", status=2).stderr


@needs_ghc
@needs_simulator
def test_the_gate_catches_3_percent_more_work_in_one_simulated_run(tmp_path):
    make()
    for folder, size in ("before", 1000000), ("same", 1000000), ("after", 1030000):
        bench(tmp_path, "--flags=-a+instructions --papi-source=sim", f"--output={folder}",
              f"{BUILD}/benchmarks/bin/sieve {size}")
    assert [path.name for path in (tmp_path / "after").glob("*.json")] == ["sieve.1.1.json"]
    for folder, rule, status in ("same", "0.01%", 0), ("after", "2%", 1):
        run(PAPIRTS, "compare", "before", folder, f"--fail-above=mutator:instructions={rule}", cwd=tmp_path,
            status=status)


@needs_ghc
@needs_simulator
def test_simulated_runs_that_can_vary_are_repeated(tmp_path):
    make()
    (tmp_path / "Main.hs").write_text("main = print 1\n")
    run("ghc", "Main.hs", "-o", "no-rtsopts", cwd=tmp_path)
    bench(tmp_path, "--flags=-a1 --papi-source=sim", "./no-rtsopts",
          *(f"{BUILD}/benchmarks/bin/{name} 6" for name in ("parallel", "queens")))
    names = [name.split(".")[0] for name in results(tmp_path)]
    assert [names.count(name) for name in ("no-rtsopts", "parallel", "queens")] == [5, 5, 1]


@needs_ghc
@needs_simulator
@pytest.mark.parametrize("policy, runs", [("none", 5), ("ignoreAll", 5), ("all", 1)])
def test_a_program_that_ignores_ghcrts_is_repeated_and_not_swept(tmp_path, policy, runs):
    (tmp_path / "Main.hs").write_text("main = print 1\n")
    run("ghc", f"-rtsopts={policy}", "Main.hs", "-o", "main", cwd=tmp_path)
    bench(tmp_path, "--flags=-a+instructions --papi-source=sim", "sh -c 'exec ./main >out'")
    assert (tmp_path / "out").read_text() == "1\n"
    assert [report["bench"]["deterministic"] for report in results(tmp_path).values()] == [runs == 1] * runs
    for command in "./main", "sh -c './main | cat'":
        sweep = bench(tmp_path, "--flags=-ao", "--fresh", "--repeats=1", "--sweep=-A=1m,2m", command,
                      status=0 if policy == "all" else 2)
        assert ("it ignores GHCRTS, and so -A2m" in sweep.stderr) == (policy != "all")
