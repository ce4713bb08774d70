"""Suites for papirts bench: their files, and the one in benchmarks/."""

import pytest

from bench_support import ONCE, SIMULATED, bench, make_suite, results
from ghc_support import needs_ghc
from run_support import PAPIRTS
from support import BUILD, ROOT, count, needs_simulator, run, without_hardware

SUITE = ROOT / "benchmarks"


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


def test_a_program_whose_name_starts_with_a_dot_is_run(tmp_path):
    make_suite(tmp_path, **{".x": "cat", "y": "cat"})
    bench(tmp_path, "--suite=suite", "--flags=-ao", "--repeats=1")
    assert sorted(report["program"]["name"] for report in results(tmp_path).values()) == [".x", "y"]


@pytest.mark.parametrize("line, arguments", [
    ("10 # it's 1000 for normal", ["10"]), ("# none", []), ("a#b '# c' \\#d \"e #\"\t#f", ["a#b", "# c", "#d", "e #"])])
def test_a_comment_may_follow_a_setting(tmp_path, line, arguments):
    make_suite(tmp_path, p="cat")
    (tmp_path / "suite/p/benchmark").write_text(f"fast = {line}\ndeterministic = no # threads\n")
    bench(tmp_path, "--suite=suite", *ONCE)
    assert results(tmp_path)["p.1.1.json"]["program"]["argv"][1:] == arguments


@pytest.mark.parametrize("name, status", [("benchmark.txt", 2), ("BENCHMARK.TXT", 2), ("benchmark.off", 0)])
def test_a_misnamed_description_is_not_passed_over_in_silence(tmp_path, name, status):
    make_suite(tmp_path, p="cat", q="cat")
    (tmp_path / "suite/q/benchmark").rename(tmp_path / "suite/q" / name)
    assert "suite/q" in bench(tmp_path, "--suite=suite", *ONCE, status=status).stderr


@pytest.mark.parametrize("printed, expected, difference", [
    (b"a\nb\n", b"a\r\nb\r\n", None), (b"a\r\n", b"a\r\n", None), (b"a\rb\0", b"a\rb\0", None), (b"", b"", None),
    (b"\xef\xbb\xbfa", b"\xef\xbb\xbfa", None),
    (b"a\r\n", b"a\n", r'line 1: it printed "a\r\n", and the file has "a\n"'),
    (b"a\rb\n", b"ab\n", r'it printed "a\rb\n"'), (b"ab\n", b"a\rb\n", r'the file has "a\rb\n"'),
    (b"a\n", b"a", "only one ends with a newline"), (b"a\n", b"a\nb\n", "line 2: it printed nothing more"),
    (b"a\nb\n", b"a\n", "the file has nothing more"), (b"a\n", "a\n".encode("utf-16"), "UTF-16"),
    pytest.param(b"x" * 900 + b"1\n", b"x" * 900 + b"2\n", r'x2\n"', id="long")])
def test_a_wrong_output_is_told_with_its_difference(tmp_path, printed, expected, difference):
    make_suite(tmp_path, p="cat")
    (tmp_path / "suite/p/p.stdin").write_bytes(printed)
    (tmp_path / "suite/p/p.faststdout").write_bytes(expected)
    errors = bench(tmp_path, "--suite=suite", *ONCE, status=2 if difference else 0).stderr
    assert not difference or difference in errors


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
@needs_simulator
def test_make_papi_s_simulates_cycles(tmp_path):
    result = make("papi=s", f"results={tmp_path}/results", "programs=array-walk", "BENCH_FLAGS=--repeats=1")
    (report,) = results(tmp_path).values()
    assert report["events"]["stalls-backend"]["status"] == "simulated" and "cycles" in result.stdout


@needs_ghc
@needs_simulator
def test_the_gate_catches_3_percent_more_work(tmp_path):
    make()
    for folder, size in ("before", 1000000), ("same", 1000000), ("after", 1030000):
        bench(tmp_path, SIMULATED, f"--output={folder}", f"{BUILD}/benchmarks/bin/sieve {size}")
    for folder, rule, status in ("same", "1%", 0), ("after", "2%", 1):
        run(PAPIRTS, "compare", "before", folder, f"--fail-above=mutator:instructions={rule}", cwd=tmp_path,
            status=status)
