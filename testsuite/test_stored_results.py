"""A result folder of version 1, as papirts bench wrote it, opens whole. Never write it again."""

import json

from run_support import PAPIRTS
from support import ROOT, count, run

FOLDER = ROOT / "testsuite/fixtures/results-v1"
REPORTS = [json.loads(path.read_text()) for path in sorted(FOLDER.glob("hot.*.json"))]


def test_compare_finds_its_repeats_its_failure_and_its_profiles():
    compared = json.loads(run(PAPIRTS, "compare", "--format=json", "--metric=gc:cpu-time-ns", FOLDER, FOLDER).stdout)
    changes = {change["program"]: change for change in compared["changes"]}
    assert changes["hot"]["base-runs"] == 2 and "it failed" in changes["broken"]["problem"]
    assert changes["hot"]["base-mean"] == sum(count(report, "gc", "cpu-time-ns") for report in REPORTS) / 2
    assert [(entry["program"], entry["problem"]) for entry in compared["profiles"]] == [("hot", None)]


def test_report_prints_its_pauses_regions_and_profile():
    text, report = run(PAPIRTS, "report", FOLDER / "hot.1.1.json").stdout, REPORTS[0]
    collector = report["profile"]["phases"]["gc"]
    top = collector["functions"][0]
    assert f'{100 * top["samples"] / collector["samples"]:.1f}%  {top["name"]}' in text and "hot.c:" in text
    assert f'{report["phases"]["gc"]["pause-ns"]["p50"] / 1000:.1f} us' in text
    assert 'Region a "round" (100 times)' in text
