"""The verdicts of papirts compare --fail-above. unit/test_gate.c measures how often they are wrong."""

import pytest

from compare_support import RULE, STORED, changes, compare, edit, exact, exiting, save


@pytest.mark.parametrize("after, status", [(103, 1), (102, 0), (50, 0)])
def test_the_gate_on_simulated_counts(tmp_path, after, status):
    sets = exact(tmp_path / "a", p=100), exact(tmp_path / "b", p=after)
    assert "the gate's checks" in compare(*sets, RULE, status=status).stderr


@pytest.mark.parametrize("after, options, rule, message", [
    ({"p": [100, 101]}, {}, "--fail-above=gc:l1d-misses=2%", "it was not counted"),
    ({"p": [100, 101]}, {}, "--fail-above=mutator:instruction=2%", "did you mean mutator:instructions?"),
    ({"q": [100, 101]}, {}, RULE, "the program is missing"),
    ({"p": [100]}, {}, RULE, "has a single run"),
    ({"p": [90, 91]}, {"status": "partial"}, RULE, "it is partial"),
    ({"p": [None, None]}, {}, RULE, "not known in this phase"),
    ({"p": [100]}, {"status": "simulated", "l1_bytes": 1024}, RULE, "it is measured, but in"),
    ({"p": [100, 101]}, {}, "--fail-above=mutator:instructions=2", "a rule reads like"),
])
def test_the_gate_never_passes_what_it_did_not_see(tmp_path, after, options, rule, message):
    sets = save(tmp_path / "a", {"p": [100, 101]}), save(tmp_path / "b", after, **options)
    assert message in compare(*sets, rule, status=2).stderr


@pytest.mark.parametrize("before, after, problem", [
    ((0, 0), (1, 1), "exited with 1 in b, but not in a"), ((3, 3), (0, 0), "exited with 3 in a, but not in b"),
    ((None, None), (1, 1), "exited with 1 in b"), ((1, 1), (2, 2), "exited with 2 in b"),
    ((0, 0), (0, 1), "one of its runs exited with 0, and another with 1"),
    ((1, 1), (1, 1), "give --expect-status=1"), ((None, None), (0, 0), None)])
def test_the_gate_judges_only_runs_that_end_alike(tmp_path, before, after, problem):
    exiting(tmp_path / "a", *before), exiting(tmp_path / "b", *after)
    errors = compare("a", "b", RULE, status=2 if problem else 0, cwd=tmp_path).stderr
    assert (problem or "1 passed") in errors


def test_growth_of_exactly_what_is_allowed_passes(tmp_path):
    sets = exact(tmp_path / "a", p=100), exact(tmp_path / "b", p=115)
    assert "1 passed" in compare(*sets, "--fail-above=mutator:instructions=15%").stderr


def test_a_kind_that_a_run_lacks_counts_as_none(tmp_path):
    account = {"counts": {"instructions": 60}}
    edit(save(tmp_path, {"p": [1, 1, 1]}), lambda report: report["phases"].update(gc=account))
    edit(tmp_path, lambda report: report["phases"]["gc"].update(kinds={"1": account}), "0.json")
    assert changes(tmp_path, tmp_path, "--metric=gc.*")["p", "gc.1:instructions"]["mean"] == 20


@pytest.mark.parametrize("after", [[120, 500], [60, 170]])
def test_what_noise_leaves_open_does_not_pass(tmp_path, after):
    errors = compare(save(tmp_path / "a", {"p": [100, 141]}), save(tmp_path / "b", {"p": after}), RULE, status=2).stderr
    assert "noise could put it on either side" in errors and "--repeats" in errors


def test_a_lone_report_shows_a_change_but_decides_nothing(tmp_path):
    sets = [save(tmp_path / str(value), {"p": [value]}, "simulated", 1024) for value in (100, 200)]
    assert "+100.0%?" in compare(*sets).stdout
    assert "measure with papirts bench" in compare(*sets, RULE, status=2).stderr
    assert "has a single run" in compare(STORED, STORED, RULE, status=2).stderr


def test_small_measured_counts_that_tie_on_both_sides_pass(tmp_path):
    compare(save(tmp_path / "a", {"p": [3, 3], "q": [0, 0]}), save(tmp_path / "b", {"p": [3, 3], "q": [0, 0]}), RULE)


@pytest.mark.parametrize("expected, status", [("1", 0), ("1@p", 0), ("3", 2), ("1@q", 2), ("256", 2), ("1@", 2)])
def test_a_status_other_than_0_passes_only_if_it_is_expected(tmp_path, expected, status):
    sets = [exiting(tmp_path / side, 1, 1) for side in "ab"]
    compare(*sets, RULE, f"--expect-status={expected}", status=status)


def test_a_new_program_is_named_and_passes_but_a_removed_one_does_not(tmp_path):
    one, two = exact(tmp_path / "a", p=100), exact(tmp_path / "b", p=100, q=900)
    assert "q is new" in compare(one, two, RULE).stderr
    assert "the program is missing" in compare(two, one, RULE, status=2).stderr
    compare(two, one, RULE + "@p")


@pytest.mark.parametrize("ending", [{"signal": 11}, {"exit-status": 1}])
def test_a_new_program_that_fails_does_not_pass(tmp_path, ending):
    two = edit(exact(tmp_path / "b", p=100, q=900), lambda report: report["program"].update(ending), "[23].json")
    assert "1 passed, 0 failed, 1 not" in compare(exact(tmp_path / "a", p=100), two, RULE, status=2).stderr


def test_a_program_that_an_unfinished_baseline_lacks_is_not_new(tmp_path):
    one = edit(exact(tmp_path / "a", p=100), lambda report: report.update(bench={"programs": 2}))
    errors = compare(one, exact(tmp_path / "b", p=100, q=900), RULE, status=2).stderr
    assert "finish it" in errors and "is new" not in errors


@pytest.mark.parametrize("limits, status, message", [
    (["2%@steady"], 0, "1 passed, 0 failed"), (["2%@w*"], 1, "0 passed, 1 failed"),
    (["2%", "10%@wild[1]"], 0, "2 passed"), (["20%", "2%@w*"], 1, "1 passed, 1 failed"),
    (["2%@stedy"], 2, "@stedy matches no program"), (["2%@"], 2, "a rule reads like")])
def test_a_rule_can_be_for_some_programs(tmp_path, limits, status, message):
    sets = [exact(tmp_path / str(value), **{"steady": 100, "wild[1]": value}) for value in (100, 105)]
    rules = [f"--fail-above=total:instructions={limit}" for limit in limits]
    assert message in compare(*sets, *rules, status=status).stderr


def collecting(folder, *kinds):
    """With one collection of each kind."""
    def account(collections):
        return {"entries": collections, "bytes-copied": 8 * collections, "counts": {"instructions": 50 * collections}}
    collector = {**account(len(kinds)), "kinds": {kind: account(1) for kind in kinds}}
    return edit(exact(folder, p=100), lambda report: report["phases"].update(gc=collector))


@pytest.mark.parametrize("before, after, metric, status", [
    (["0", "1"], ["0"], "gc.1:instructions", 0), (["0"], ["0", "1"], "gc.1:instructions", 1),
    (["0"], ["0", "1"], "gc.1:collections", 1), (["0"], ["0", "1"], "gc.1:bytes-copied", 1),
    (["1"], ["1"], "gc.0:instructions", 0), ([], [], "gc.0:instructions", 0),
    (["0"], [], "gc:bytes-copied", 0), ([], ["0"], "gc:bytes-copied", 1),
    (["minor", "major"], ["minor"], "gc.major:instructions", 0),
    # A slip in the rule must not pass as a count of 0.
    (["minor"], ["minor"], "gc.mnor:instructions", 2), (["minor"], ["minor"], "gc.0:instructions", 2),
    (["1"], ["1"], "gc.0:instruction", 2), (["1"], ["1"], "gc.0:l2-misses", 2)])
def test_no_collection_of_a_kind_is_a_count_of_0(tmp_path, before, after, metric, status):
    sets = collecting(tmp_path / "a", *before), collecting(tmp_path / "b", *after)
    compare(*sets, f"--fail-above={metric}=2%", status=status)
