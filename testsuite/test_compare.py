"""papirts compare, its gate, and papirts report."""

import copy
import csv
import io
import json
import random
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
    assert "alpha 0 from 0" in text and "nan" not in text.lower() and "beta 2,000,000,000 +0.0%?" in text


def test_the_interval_is_students(tmp_path):
    # Equal variances of 2.5 in 5 runs each: a standard error of 1, and t(8) is 2.306.
    runs = [98, 99, 100, 101, 102]
    row = changes(save(tmp_path / "a", {"p": runs}), save(tmp_path / "b", {"p": runs}))["p", "mutator:instructions"]
    assert row["margin-percent"] == pytest.approx(2.306, abs=0.001) and row["within-noise"]
    sets = save(tmp_path / "c", {"p": [100] * 2}), save(tmp_path / "d", {"p": [149, 151]})
    row = changes(*sets)["p", "mutator:instructions"]
    assert row["margin-percent"] == pytest.approx(12.706, abs=0.001) and not row["within-noise"]


def test_how_a_log_was_saved_changes_nothing(tmp_path):
    noisy = BEFORE.read_text().replace("==nofib== beta", "warning: caf\udce9, 5 bytes\n\n==nofib== beta")
    clean = changes(shutil.copy(BEFORE, tmp_path / "log"), AFTER)
    (tmp_path / "log").write_bytes(("\ufeff" + noisy).replace("\n", "\r\n").encode(errors="surrogateescape"))
    (tmp_path / "r.json").write_bytes(b"\xef\xbb\xbf" + STORED.read_bytes().replace(b"\n", b"\r\n"))
    assert changes(tmp_path / "log", AFTER) == clean
    assert run(PAPIRTS, "report", tmp_path / "r.json").stdout == run(PAPIRTS, "report", STORED).stdout


@pytest.mark.parametrize("name, text, message", [
    ("cut.log", BEFORE.read_text()[:-60], "cut.log:8: these statistics are cut short"),
    ("cut.log", BEFORE.read_text().rsplit("<<", 1)[0], "cut.log:7: the log ends before"),
    ("notes", "hello\n", "notes:1: this is neither"),
    ("cut.json", "".join(STORED.read_text().splitlines(True)[:20]), "cut.json:21: this is not a whole JSON report"),
    ("other.json", '{"name": 1}', "other.json:1: this is JSON, but not"),
    ("new.json", STORED.read_text().replace('"version": 1', '"version": 2'), "new.json:3: this report has version 2"),
    ("bad.json", STORED.read_text().replace('"entries": 1,', '"entries": "1",'), '"entries" should be a whole number'),
], ids=range(7))
def test_a_bad_file_is_named_with_its_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    assert message in compare(tmp_path if name.endswith("json") else tmp_path / name, AFTER, status=2).stderr


def test_a_huge_file_is_refused(tmp_path):
    with open(tmp_path / "huge", "w") as file:
        file.truncate(1 << 36)
    assert "larger than 64 MiB" in compare(tmp_path / "huge", AFTER, status=2).stderr


def test_a_failed_run_in_a_log_is_no_result(tmp_path):
    (tmp_path / "log").write_text(AFTER.read_text() + "expected stdout not matched by reality\n")
    result = compare(BEFORE, tmp_path / "log", "--fail-above=total:bytes-allocated=1%", status=2)
    assert "cannot judge total:bytes-allocated of beta" in result.stderr and "+300" not in result.stdout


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


@pytest.mark.parametrize("after, status", [([103], 1), ([102], 0), ([50], 0)])
def test_the_gate_on_simulated_counts(tmp_path, after, status):
    sets = [save(tmp_path / name, {"p": runs}, "simulated", 1024) for name, runs in [("a", [100]), ("b", after)]]
    assert "the gate's checks" in compare(*sets, RULE, status=status).stderr


@pytest.mark.parametrize("after, options, rule, message", [
    ({"p": [100, 101]}, {}, "--fail-above=gc:l1d-misses=2%", "it was not counted"),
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
    del other["simulation"]
    (tmp_path / "3.json").write_text(json.dumps(other))
    assert "do not mix" in run(PAPIRTS, "report", tmp_path, status=2).stderr
