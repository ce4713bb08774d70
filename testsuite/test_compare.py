"""papirts compare, its gate, and papirts report."""

import copy
import csv
import io
import json
import random
import shlex
import shutil
import xml.etree.ElementTree

import pytest

from run_support import PAPIRTS
from support import ROOT, run

FIXTURES = ROOT / "testsuite/fixtures"
BEFORE, AFTER, STORED = FIXTURES / "before.log", FIXTURES / "after.log", FIXTURES / "report-v1.json"
RULE = "--fail-above=mutator:instructions=2%"
needs_gnuplot = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is not installed")


def compare(*arguments, **options):
    return run(PAPIRTS, "compare", *arguments, **options)


def changes(*arguments):
    rows = json.loads(compare(*arguments, "--format=json").stdout)["changes"]
    return {(row["program"], row["metric"]): row for row in rows}


def save(folder, values, status="exact", l1_bytes=None):
    """A report for each value of each program, with that many instructions in the mutator."""
    folder.mkdir(exist_ok=True)
    for number, (name, value) in enumerate((name, value) for name in values for value in values[name]):
        account = {"counts": {"instructions": value}}
        report = {"format": "papirts-report", "version": 1, "program": {"name": name}, "host": {"name": "ghc"},
                  "events": {"instructions": {"status": status}}, "phases": {"mutator": account}, "total": account}
        if l1_bytes:
            report["simulation"] = {"caches": {level: {"bytes": l1_bytes} for level in ("l1", "l2", "llc")}}
        (folder / f"{number}.json").write_text(json.dumps(report))
    return folder


def test_logs_give_each_change_and_an_unclamped_geometric_mean():
    text = " ".join(compare(BEFORE, AFTER).stdout.split())
    assert "alpha 1,000,000 -99.0% beta 2,000,000 +300.0% Minimum -99.0% Maximum +300.0% Geometric mean -80.0%" in text
    assert "Program before.log after.log" in text
    assert "alpha 0 from 0" in text and "nan" not in text.lower() and "beta 2,000,000,000 +0.0%?" in text


def test_the_interval_is_students(tmp_path):
    # Equal variances of 2.5 in 5 runs each: a standard error of 1, and t(8) is 2.306.
    runs = [98, 99, 100, 101, 102]
    row = changes(save(tmp_path / "a", {"p": runs}), save(tmp_path / "b", {"p": runs}))["p", "mutator:instructions"]
    assert row["margin-percent"] == pytest.approx(2.306, abs=0.001) and row["within-noise"]
    sets = save(tmp_path / "c", {"p": [100000] * 2}), save(tmp_path / "d", {"p": [149000, 151000]})
    row = changes(*sets)["p", "mutator:instructions"]
    assert row["margin-percent"] == pytest.approx(12.706, abs=0.001) and not row["within-noise"]


def test_how_a_log_was_saved_changes_nothing(tmp_path):
    noisy = BEFORE.read_text().replace("==nofib== beta", "warning: caf\udce9, 5 bytes, <<ghc\n\n"
                                       "+ echo ==nofib== beta: time to run beta follows...\n50%\r==nofib== beta")
    noisy = "".join("12:00:01 " + line for line in noisy.splitlines(True))
    clean = changes(shutil.copy(BEFORE, tmp_path / "log"), AFTER)
    (tmp_path / "log").write_bytes(("\ufeff" + noisy).replace("\n", "\r\n").encode(errors="surrogateescape"))
    (tmp_path / "r.json").write_bytes(b"\xef\xbb\xbf" + STORED.read_bytes().replace(b"\n", b"\r\n"))
    assert changes(tmp_path / "log", AFTER) == clean
    assert run(PAPIRTS, "report", tmp_path / "r.json").stdout == run(PAPIRTS, "report", STORED).stdout


@pytest.mark.parametrize("name, text, message", [
    ("cut.log", BEFORE.read_text()[:-60], "cut.log:8: these statistics are cut short"),
    ("cut.log", BEFORE.read_text().rsplit("<<", 1)[0], "cut.log:7: the log ends before"),
    ("cut.log", BEFORE.read_text() + "==nofib== gamma: time to comp", "cut.log:9: the log ends before"),
    ("cut.log", BEFORE.read_text().replace("beta follows...", "beta follows...\n" + "../runstdtest ./beta 1; " * 2),
     "cut.log:7: the log ends before the runs of beta"),
    ("odd.log", BEFORE.read_text().replace("2000000 b", "2,000,000 b"), 'odd.log:8: "2,000,000 bytes" is not a'),
    ("odd.log", BEFORE.read_text().replace("1.200 MUT", "9e+00 MUT"), 'odd.log:6: "9e+00 MUT'),
    ("odd.log", BEFORE.read_text().replace("1.200 MUT", "-1.2 MUT"), 'odd.log:6: "-1.2 MUT'),
    ("odd.log", BEFORE.read_text().replace("1.200 MUT", "MUT"), 'odd.log:6: "MUT'),
    ("odd.log", BEFORE.read_text().replace("1.200 MUT", "1.200 MU"), "odd.log:6: these statistics have other fields"),
    ("odd.log", BEFORE.read_text().replace(">>\n<<", ">><<"), "odd.log:5: two lines"),
    ("odd.log", BEFORE.read_text().replace("\n==nofib== beta", "==nofib== beta"), "odd.log:6: two lines"),
    ("notes", "hello\n", "notes:1: this is neither"),
    ("cut.json", "".join(STORED.read_text().splitlines(True)[:20]), "cut.json:21: this is not a whole JSON report"),
    ("other.json", '{"name": 1}', "other.json:1: this is JSON, but not"),
    ("new.json", STORED.read_text().replace('"version": 1', '"version": 2'), "new.json:3: this report has version 2"),
    ("bad.json", STORED.read_text().replace('"entries": 1,', '"entries": "1",'), "phases.init.entries should be a"),
    ("bad.json", STORED.read_text().replace('"switch-cost": ', '"switch-cost": "n/a", "x": '), "should be a number"),
], ids=range(17))
def test_a_bad_file_is_named_with_its_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    assert message in compare(tmp_path if name.endswith("json") else tmp_path / name, AFTER, status=2).stderr


@pytest.mark.parametrize("change, message", [
    (lambda report: report["phases"]["gc"]["kinds"]["0"]["counts"].update(instructions=-1),
     "phases.gc.kinds.0.counts.instructions should be a whole number"),
    (lambda report: report["phases"]["gc"].update(kinds=[]), "phases.gc.kinds should be an object"),
    (lambda report: report["program"].update(argv=["a", 1]), "program.argv should be a list of texts"),
    (lambda report: report.update(warnings="paused"), "warnings should be a list of texts"),
    (lambda report: report.update(profile={"phases": {"gc": {"functions": [{}, {"name": 1}]}}}),
     "profile.phases.gc.functions[1].name should be a text"),
], ids=range(5))
def test_a_damaged_field_is_named_by_its_path(tmp_path, change, message):
    shutil.copy(STORED, tmp_path)
    assert "damaged: " + message in compare(edit(tmp_path, change), STORED, status=2).stderr


def test_a_huge_file_is_refused(tmp_path):
    with open(tmp_path / "huge", "w") as file:
        file.truncate(1 << 36)
    assert "larger than 64 MiB" in compare(tmp_path / "huge", AFTER, status=2).stderr


def test_noise_with_echo_before_a_heading_does_not_lose_it(tmp_path):
    clean = changes(shutil.copy(BEFORE, tmp_path / "log"), AFTER)
    (tmp_path / "log").write_text(BEFORE.read_text().replace("==nofib== beta", "echo done ==nofib== beta"))
    assert changes(tmp_path / "log", AFTER) == clean


@pytest.mark.parametrize("size, status", [(5, 0), (9, 2)])
def test_two_programs_of_one_name_in_a_log_are_told_apart_by_their_commands(tmp_path, size, status):
    log = tmp_path / "log"
    log.write_text("".join(f"==nofib== p: time to run p follows...\n../runstdtest ./p {argument};\n"
                           "<<ghc: 1 bytes :ghc>>\n" for argument in (5, size)))
    errors = compare(log, log, "--fail-above=total:bytes-allocated=1%", status=status).stderr
    assert ('"./p 5" and "./p 9"' in errors) == bool(status)


def test_a_failed_run_in_a_log_is_no_result(tmp_path):
    (tmp_path / "log").write_text(AFTER.read_text() + "expected stdout not matched by reality\n")
    result = compare(BEFORE, tmp_path / "log", "--fail-above=total:bytes-allocated=1%", status=2)
    assert "cannot judge total:bytes-allocated of beta" in result.stderr and "+300" not in result.stdout


def test_a_program_that_never_compiled_is_not_passed_over(tmp_path):
    log = tmp_path / "log"
    log.write_text(AFTER.read_text() + "==nofib== gamma: time to compile Main follows...\nmake: *** [Main.o] Error 1\n")
    assert "line 9, but it never ran" in compare(log, log, "--fail-above=total:bytes-allocated=1%", status=2).stderr


def test_the_last_digit_of_a_logs_time_is_noise(tmp_path):
    for name, seconds in ("a", "0.001"), ("b", "0.002"), ("c", "0.003"):
        (tmp_path / name).write_text("==nofib== p: time to run p follows...\n"
                                     + f"<<ghc: 1 bytes, {seconds} MUT (0.009 elapsed) :ghc>>\n" * 3)
    for name, status in ("b", 0), ("c", 1):
        compare(tmp_path / "a", tmp_path / name, "--fail-above=mutator:cpu-time-ns=2%", status=status)


def test_a_cachegrind_log_gives_counts_and_no_slowed_times(tmp_path):
    (tmp_path / "log").write_text(
        "==nofib== p: time to run p follows...\n<<ghc-instrs: 9 bytes, 2.00 MUT (2.00 elapsed), 100 instructions, "
        "30 memory reads, 20 memory writes, 5 L2 cache misses :ghc-instrs>>\n")
    assert {metric: row["mean"] for (_, metric), row in changes(tmp_path / "log", tmp_path / "log").items()} == {
        "total:bytes-allocated": 9, "total:instructions": 100, "total:memory-reads": 30, "total:memory-writes": 20,
        "total:l2-misses": 5}


def test_a_file_that_a_folder_leaves_out_is_named(tmp_path):
    (save(tmp_path, {"p": [1]}) / "p.jsn").write_text("")
    assert "leaves out p.jsn" in compare(tmp_path, tmp_path).stderr


def test_a_report_whose_name_starts_with_a_dot_is_read(tmp_path):
    for name, value in ("a", 100), ("b", 150):
        folder = save(tmp_path / name, {".x-wrapped": [value], "p": [1]}, "simulated", 1024)
        (folder / "0.json").rename(folder / ".x-wrapped-1.json")
        (folder / "._1.json").write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X")
    assert "of .x-wrapped is up 50" in compare(tmp_path / "a", tmp_path / "b", RULE, status=1).stderr


def edit(folder, change, pattern="*.json"):
    for path in folder.glob(pattern):
        report = json.loads(path.read_text())
        change(report)
        path.write_text(json.dumps(report))
    return folder


def test_a_kind_that_a_run_lacks_counts_as_none(tmp_path):
    account = {"counts": {"instructions": 60}}
    edit(save(tmp_path, {"p": [1, 1, 1]}), lambda report: report["phases"].update(gc=account))
    edit(tmp_path, lambda report: report["phases"]["gc"].update(kinds={"1": account}), "0.json")
    assert changes(tmp_path, tmp_path, "--metric=gc.*")["p", "gc.1:instructions"]["mean"] == 20


def test_warnings_are_shown_once_each_up_to_a_limit(tmp_path):
    edit(save(tmp_path, {"p": [1, 2], "q": [30]}),
         lambda report: report.update(warnings=[f"it lost {report['total']['counts']['instructions']} ms"]))
    for form, stream in ("text", "stdout"), ("markdown", "stdout"), ("csv", "stderr"), ("json", "stderr"):
        text = getattr(compare(tmp_path, tmp_path, f"--format={form}"), stream)
        assert "Warning for p and 1 more: it lost 1 ms." in text and text.count("Warning") == 1
    edit(tmp_path, lambda report: report.update(warnings=[report["program"]["name"] + end for end in "abcdef"]))
    text = compare(tmp_path, tmp_path).stdout
    assert text.count("Warning") == 8 and "4 more warning(s)" in text


def test_scaled_counts_say_so(tmp_path):
    sets = save(tmp_path / "a", {"p": [1]}), save(tmp_path / "b", {"p": [1]}, "scaled")
    assert "mutator:instructions (scaled)" in compare(*sets).stdout
    assert changes(*sets)["p", "total:instructions"]["scaled"]


def test_the_geometric_mean_has_an_interval_and_says_what_it_leaves_out(tmp_path):
    # Two independent errors of 2.306% average to 2.306% over the root of 2.
    runs = [98, 99, 100, 101, 102]
    sets = [save(tmp_path / name, {"p": runs, "q": runs, "r": [r]}) for name, r in [("a", 0), ("b", 5)]]
    text = " ".join(compare(*sets).stdout.split())
    assert "Geometric mean ~+0.0% ±1.6%" in text and "over 2 of the 3 programs" in text


@needs_gnuplot
def test_names_stay_text_in_every_format(tmp_path):
    name = "=a|b, \"c\" 'd' `touch ran` %s @x_y"
    sets = save(tmp_path / "a", {name: [10]}), save(tmp_path / "it's `touch ran`", {name: [20]})
    rows = list(csv.DictReader(io.StringIO(compare(*sets, "--format=csv").stdout)))
    assert (rows[0]["program"], rows[0]["change-percent"]) == ("'" + name, "100")
    assert "| =a\\|b, \"c\" 'd' \\`touch ran\\` %s \\@x\\_y |" in compare(*sets, "--format=markdown").stdout
    compare(*sets, "--plot=p.svg", cwd=tmp_path)
    assert name in xml.etree.ElementTree.parse(tmp_path / "p.svg").getroot().itertext()
    assert not (tmp_path / "ran").exists()


def test_control_characters_in_names_do_not_reach_the_terminal(tmp_path):
    name = "a\x1b[2J\nb\x9b"
    folder = edit(save(tmp_path / name, {name: [10]}), lambda report: report.update(warnings=[name]))
    for result in (compare(folder, folder, RULE, status=2), compare(folder, folder, "--format=markdown"),
                   run(PAPIRTS, "report", folder)):
        assert "2J?b?" in result.stdout and not {"\x1b", "\x9b"} & set(result.stdout + result.stderr)
    assert (name, "total:instructions") in changes(folder, folder)


@pytest.mark.parametrize("after, status", [([103], 1), ([102], 0), ([50], 0)])
def test_the_gate_on_simulated_counts(tmp_path, after, status):
    sets = [save(tmp_path / name, {"p": runs}, "simulated", 1024) for name, runs in [("a", [100]), ("b", after)]]
    assert "the gate's checks" in compare(*sets, RULE, status=status).stderr


@pytest.mark.parametrize("after, options, rule, message", [
    ({"p": [100, 101]}, {}, "--fail-above=gc:l1d-misses=2%", "it was not counted"),
    ({"p": [100, 101]}, {}, "--fail-above=mutator:instruction=2%", "did you mean mutator:instructions?"),
    ({"q": [100, 101]}, {}, RULE, "the program is missing"),
    ({"p": [100]}, {}, RULE, "one measured run"),
    ({"p": [90, 91]}, {"status": "partial"}, RULE, "it is partial"),
    ({"p": [None, None]}, {}, RULE, "not known in this phase"),
    ({"p": [100]}, {"status": "simulated", "l1_bytes": 1024}, RULE, "it is measured, but in"),
    ({"p": [100, 101]}, {}, "--fail-above=mutator:instructions=2", "a rule reads like"),
])
def test_the_gate_never_passes_what_it_did_not_see(tmp_path, after, options, rule, message):
    sets = save(tmp_path / "a", {"p": [100, 101]}), save(tmp_path / "b", after, **options)
    assert message in compare(*sets, rule, status=2).stderr


def with_commands(folder, *commands):
    for number, command in enumerate(commands):
        edit(folder, lambda report: report["program"].update(argv=shlex.split(command)), f"{number}.json")
    return folder


@pytest.mark.parametrize("first, second", [
    ("p small", "p large"), ("p a b", "p 'a b'"), ("a/p", "b/p"), ("p +RTS -A1m", "p +RTS -A8m"),
    ("p -- +RTS -sa", "p -- +RTS -sb"), ("p +RTS -A1m", "p -A1m"),
])
def test_runs_of_different_commands_are_not_repeats(tmp_path, first, second):
    sets = [with_commands(save(tmp_path / name, {"p": runs}, "simulated", 1024), first, second)
            for name, runs in [("a", [100, 9000]), ("b", [150, 13500])]]
    result = compare(*sets, RULE, status=2)
    assert f'different commands, "{first}" and "{second}"' in result.stderr
    assert "different commands" in " ".join(result.stdout.split()) and "+50" not in result.stdout


def test_long_commands_are_shown_where_they_differ(tmp_path):
    with_commands(save(tmp_path, {"p": [1, 2]}), "p " + "é" * 900 + " small", "p " + "é" * 900 + " large")
    assert 'é small" and "...é' in compare(tmp_path, tmp_path, RULE, status=2).stderr


def test_reporting_flags_and_ignored_arguments_leave_runs_repeats(tmp_path):
    commands = "p 1 /tmp/a +RTS -a1 -sa.txt -A1m -RTS", "p +RTS -RTS 1 /tmp/b +RTS -A1m -tb.txt --papi-json=b"
    sets = [with_commands(save(tmp_path / name, {"p": [value] * 2}, "simulated", 1024), *commands)
            for name, value in [("a", 100), ("b", 103)]]
    assert "--ignore-argument" in compare(*sets, RULE, status=2).stderr
    assert "up 3.00%" in compare(*sets, RULE, "--ignore-argument=/tmp/*", status=1).stderr


def test_growth_of_exactly_what_is_allowed_passes(tmp_path):
    sets = [save(tmp_path / name, {"p": [value]}, "simulated", 1024) for name, value in [("a", 100), ("b", 115)]]
    assert "1 passed" in compare(*sets, "--fail-above=mutator:instructions=15%").stderr


def test_growth_that_noise_may_explain_is_told(tmp_path):
    sets = save(tmp_path / "a", {"p": [100, 140]}), save(tmp_path / "b", {"p": [120, 180]})
    assert "up 25.00% in" in compare(*sets, RULE).stderr


def test_one_simulated_run_with_threads_is_not_judged(tmp_path):
    edit(save(tmp_path, {"p": [100]}, "simulated", 1024), lambda report: report["total"].update(threads=2))
    assert "vary even in simulation" in compare(tmp_path, tmp_path, RULE, status=2).stderr


def test_machines_with_different_caches_are_compared_but_not_judged(tmp_path):
    sets = [edit(save(tmp_path / str(size), {"p": [100, 101]}),
                 lambda report: report.update(machine={"cache-bytes": {"l2": size}})) for size in (1024, 2048)]
    assert "machines with different caches" in compare(*sets).stdout
    assert "different caches (1024 and 2048)" in compare(*sets, RULE, status=2).stderr


@pytest.mark.parametrize("metric", ["gc:collections", "gc:bytes-copied", "total:bytes-allocated"])
def test_the_runtimes_figures_are_judged_only_when_made_alike(tmp_path, metric):
    def made(name, *how, l2=1024):
        def add_figures(report):
            report["phases"]["gc"] = {"entries": 5, "bytes-copied": 7, "counts": {}}
            report["total"]["bytes-allocated"] = 9
            report["machine"] = {"cache-bytes": {"l2": l2}}
        return edit(save(tmp_path / name, {"p": [100, 100]}, *how), add_figures)
    options = f"--metric={metric}", f"--fail-above={metric}=2%"
    assert "1 passed" in compare(made("a"), made("b"), *options).stderr
    assert "it is measured, but in" in compare(made("a"), made("c", "simulated", 1024), *options, status=2).stderr
    assert "different caches" in compare(made("a"), made("d", l2=2048), *options, status=2).stderr


def test_different_geometries_are_not_compared(tmp_path):
    sets = [save(tmp_path / str(size), {"p": [100]}, "simulated", size) for size in (1024, 2048)]
    assert "caches of 2048" in compare(*sets, RULE, status=2).stderr


@pytest.mark.parametrize("programs, repeats", [(1, 3), (6, 5)])
def test_noise_alone_raises_a_false_alarm_at_most_5_percent_of_the_time(tmp_path, programs, repeats):
    generator = random.Random(1)

    def gate(growth):
        sets = [save(tmp_path / side, {f"p{i}": [int(generator.gauss(1e6 * factor, 3e4)) for _ in range(repeats)]
                                       for i in range(programs)}) for side, factor in [("a", 1), ("b", growth)]]
        return compare(*sets, "--fail-above=mutator:instructions=0%", status=None).returncode
    statuses = [gate(1) for _ in range(400)]
    assert set(statuses) <= {0, 1} and sum(statuses) <= 20
    assert [gate(1.3) for _ in range(10)] == [1] * 10


@pytest.mark.parametrize("repeats", [2, 3])
def test_small_counts_that_tie_by_chance_raise_no_more_false_alarms(tmp_path, repeats):
    generator = random.Random(1)

    def gate(*counts):
        sets = [save(tmp_path / side, {f"p{i}": generator.choices([least, least + 1], k=repeats) for i in range(10)})
                for side, least in zip("ab", counts)]
        return compare(*sets, RULE, status=None).returncode
    assert sum(gate(20, 20) for _ in range(100)) <= 5 and gate(20, 30) == 1


@pytest.mark.parametrize("work, status", [(10 ** 6 + 4, 1), (10 ** 6 + 9000, 0)])
def test_simulated_repeats_that_tie_are_exact_unless_their_work_differs(tmp_path, work, status):
    sets = [save(tmp_path / name, {"p": [count] * 2}, "simulated", 1024) for name, count in [("a", 33), ("b", 34)]]
    for folder in sets:
        for file, total in ("0.json", 10 ** 6), ("1.json", work):
            edit(folder, lambda report: report.update(total={"counts": {"instructions": total}}), file)
    assert "up 3.03%" in compare(*sets, RULE, status=status).stderr


def test_a_stored_version_1_report_opens_whole(tmp_path):
    stored = json.loads(STORED.read_text())
    assert json.loads(run(PAPIRTS, "report", "--format=json", STORED).stdout) == stored
    text = run(PAPIRTS, "report", STORED).stdout
    assert f"{stored['phases']['gc']['counts']['l1d-misses']:,}" in text
    assert all(words in text for words in ["miss rate", "Region outer (2 times", "stalls-backend: unavailable"])


def test_reports_add_up(tmp_path):
    stored = json.loads(STORED.read_text())
    for rank in range(3):
        shutil.copy(STORED, tmp_path / f"{rank}.json")
    merged = json.loads(run(PAPIRTS, "report", "--format=json", tmp_path).stdout)
    assert merged["events"] == stored["events"] and merged["total"]["counts"]["stalls-backend"] is None
    for pick in (lambda r: r["total"], lambda r: r["phases"]["gc"]["kinds"]["0"],
                 lambda r: r["regions"]["inner"]["phases"]["gc"]):
        assert pick(merged)["counts"]["l1d-misses"] == 3 * pick(stored)["counts"]["l1d-misses"]
    other = copy.deepcopy(stored)
    other["events"]["l1d-misses"].update(status="partial", reason="it was killed", coverage=0.5)
    (tmp_path / "1.json").write_text(json.dumps(other))
    merged = json.loads(run(PAPIRTS, "report", "--format=json", tmp_path).stdout)
    assert merged["events"]["l1d-misses"] == other["events"]["l1d-misses"]
    del other["simulation"]
    for event in other["events"].values():
        event["status"] = "exact"
    (tmp_path / "3.json").write_text(json.dumps(other))
    assert "do not mix" in run(PAPIRTS, "report", tmp_path, status=2).stderr


def add_up(*paths):
    return json.loads(run(PAPIRTS, "report", "--format=json", *paths).stdout)


@pytest.mark.parametrize("killed", ["0.json", "1.json"])
def test_a_sum_does_not_hide_a_killed_rank(tmp_path, killed):
    ranks = edit(save(tmp_path / "ranks", {"p": [5, 6]}), lambda report: report["program"].update(signal=9), killed)
    for path in ranks, ranks / killed:
        text = " ".join(run(PAPIRTS, "report", path).stdout.split())
        assert "cut short by a signal" in text and "signal 9 (Killed) ended the run" in text
    total = add_up(ranks)
    assert total["program"]["signal"] == 9 and killed in total["warnings"][0]
    for name in "a.json", "b.json":
        (tmp_path / name).write_text(json.dumps(total))
    assert "a signal ended it" in compare(tmp_path, tmp_path, RULE, status=2).stderr


def exiting(folder, *statuses):
    save(folder, {"p": [100] * len(statuses)})
    for number, status in enumerate(statuses):
        if status is not None:
            edit(folder, lambda report: report["program"].update({"exit-status": status}), f"{number}.json")
    return folder


@pytest.mark.parametrize("before, after, problem", [
    ((0, 0), (1, 1), "exited with 1 in b, but not in a"), ((3, 3), (0, 0), "exited with 3 in a, but not in b"),
    ((None, None), (1, 1), "exited with 1 in b"), ((1, 1), (2, 2), "exited with 2 in b"),
    ((0, 0), (0, 1), "one of its runs exited with 0, and another with 1"),
    ((1, 1), (1, 1), None), ((None, None), (0, 0), None)])
def test_the_gate_judges_only_runs_that_end_alike(tmp_path, before, after, problem):
    exiting(tmp_path / "a", *before), exiting(tmp_path / "b", *after)
    errors = compare("a", "b", RULE, status=2 if problem else 0, cwd=tmp_path).stderr
    assert (problem or "1 passed") in errors


@pytest.mark.parametrize("statuses, worst", [((0, 0), 0), ((0, 4, 0), 4), ((None, 4), 4), ((0, None), None)])
def test_a_sum_has_the_worst_exit_status(tmp_path, statuses, worst):
    total = add_up(exiting(tmp_path, *statuses))
    assert total["program"].get("exit-status") == worst
    assert any("1.json exited with 4" in warning for warning in total["warnings"]) == (worst == 4)


@pytest.mark.parametrize("sampled", ["0.json", "1.json"])
def test_a_sum_says_that_only_some_ranks_were_sampled(tmp_path, sampled):
    edit(save(tmp_path, {"p": [5, 6]}), lambda report: report.update(profile={"event": "e", "phases": {}}), sampled)
    profile = add_up(tmp_path)["profile"]
    assert profile["event"] == "e" and "not all sampled" in profile["reason"]


def test_a_sum_keeps_the_shared_arguments_and_says_that_it_drops_warnings(tmp_path):
    with_commands(save(tmp_path, {"p": [1] * 12}), *(f"p {rank} large" for rank in range(12)))
    total = add_up(edit(tmp_path, lambda report: report.update(warnings=[report["program"]["argv"][1]])))
    assert total["program"]["argv"] == ["p", "*", "large"]
    assert total["warnings"][:2] == ["0", "1"] and "more warnings" in total["warnings"][-1]
