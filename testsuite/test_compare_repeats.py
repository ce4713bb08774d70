"""Which runs papirts compare takes for repeats, and which sides for comparable."""

import json
import shutil

import pytest

from compare_support import RULE, STORED, changes, compare, edit, exact, save, with_commands, with_facts, words
from run_support import PAPIRTS
from support import run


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


@pytest.mark.parametrize("work, status", [(10 ** 6 + 4, 1), (10 ** 6 + 9000, 2)])
def test_simulated_repeats_that_tie_are_exact_unless_their_work_differs(tmp_path, work, status):
    sets = [save(tmp_path / name, {"p": [count] * 2}, "simulated", 1024) for name, count in [("a", 33), ("b", 34)]]
    for folder in sets:
        for file, total in ("0.json", 10 ** 6), ("1.json", work):
            edit(folder, lambda report: report.update(total={"counts": {"instructions": total}}), file)
    assert "up 3.03%" in compare(*sets, RULE, status=status).stderr


@pytest.mark.parametrize("age", ["new", "old"])
def test_a_copy_of_a_report_is_no_repeat(tmp_path, age):
    first = tmp_path / "1.json"
    if age == "new":
        run(PAPIRTS, "run", "-ao", f"--papi-json={first}", "true")
    else:
        shutil.copy(STORED, first)
    report = json.loads(first.read_text(), parse_float=lambda text: int(float(text)) if text.endswith(".0") else
                        float(text))
    shutil.copy(first, tmp_path / "2.json")
    (tmp_path / "3.json").symlink_to(first)
    (tmp_path / "4.json").write_bytes(b"\xef\xbb\xbf" + first.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "5.json").write_text(json.dumps(report, indent=7, sort_keys=True))
    assert {row["runs"] for row in changes(tmp_path, tmp_path).values()} <= {0, 1}
    result = compare(first, tmp_path)
    assert result.stderr.count(f"is the same run as {first}, and is left out") == 4
    assert "+0.0%?" in result.stdout and "is compared with itself" in words(result.stdout)


def test_a_run_is_known_by_its_id(tmp_path):
    with_facts(save(tmp_path, {"p": [1, 1, 1]}), {"id": "one"})
    with_facts(tmp_path, {"id": "another"}, "2.json")
    assert changes(tmp_path, tmp_path)["p", "total:instructions"]["runs"] == 2


def code(path, identity):
    return {"path": path, "id": identity}


FACTS = {"executable": code("/a/p", "1"), "cpus": 2, "cpu-features": "sse2 avx2", "settings": {"-A": "4096"},
         "libraries": [code("/a/libp.so", "2"), code("/a/x/m.so", "3"), code("/a/y/m.so", "4")],
         "other-executables": [code("/a/child", "5")]}
OTHER_MACHINES = [({"cpus": 1}, "usable CPUs (2 and 1)"),
                  ({"cpu-quota": 0.5}, "usable CPUs (2 and 2 with a quota of 0.5)"),
                  ({"cpu-features": "sse2"}, "CPU features (with avx2, and without)")]
OTHER_BUILDS = [({"settings": {"-A": "8192"}}, "runtime settings (-A of 4096 and 8192)"),
                ({"libraries": [code("/b/libp.so", "9")]}, "libraries (libp.so)"),
                ({"other-executables": [code("/b/child", "9")]}, "other executables (child)")]
REBUILT = {"executable": code("/a/p", "9")}


def sides(tmp_path, facts, value=100, pattern="*.json"):
    """Two sets that agree in all but the facts, which the second has in the reports that match."""
    after = with_facts(with_facts(exact(tmp_path / "b", p=value), FACTS), facts, pattern)
    return with_facts(exact(tmp_path / "a", p=100), FACTS), after


@pytest.mark.parametrize("facts, difference", [*OTHER_MACHINES, *OTHER_BUILDS, (REBUILT, "the executable")])
def test_runs_under_different_conditions_are_not_repeats(tmp_path, facts, difference):
    errors = compare(*sides(tmp_path, facts, pattern="1.json"), RULE, status=2).stderr
    assert f"not repeats, since they differ in {difference}" in errors


@pytest.mark.parametrize("facts", [
    {"executable": code("/b/p", "1")}, {"cpu-quota": 8}, {"libraries": FACTS["libraries"][::-1]},
    {"libraries": [*FACTS["libraries"], code("/tmp/jit-123.so", "9")]}, {"threads": 7}])
def test_what_cannot_change_the_work_leaves_runs_repeats(tmp_path, facts):
    assert "ran the same executable" in words(compare(*sides(tmp_path, facts, pattern="1.json"), RULE).stdout)


@pytest.mark.parametrize("value", [100, 166])
@pytest.mark.parametrize("facts, difference", OTHER_MACHINES)
def test_sides_on_unlike_machines_are_shown_but_not_judged(tmp_path, facts, difference, value):
    sets = sides(tmp_path, facts, value)
    assert f"differ in {difference}" in words(compare(*sets).stdout)
    assert f"differ in {difference}" in compare(*sets, RULE, status=2).stderr
    assert difference in changes(*sets)["p", "total:instructions"]["problem"]


@pytest.mark.parametrize("facts, difference", OTHER_BUILDS)
def test_a_changed_setting_or_library_is_named_and_judged(tmp_path, facts, difference):
    sets = sides(tmp_path, facts, 103)
    assert f"differ in {difference}" in words(compare(*sets, RULE, status=1).stdout)
    assert f"differ in {difference}" in compare(*sets, "--format=csv").stderr


@pytest.mark.parametrize("facts", [REBUILT, OTHER_BUILDS[1][0]])
def test_a_rebuilt_program_is_not_called_the_same(tmp_path, facts):
    assert "same executable" not in words(compare(*sides(tmp_path, facts), RULE).stdout)


def test_an_old_baseline_serves_until_the_simulators_model_changes(tmp_path):
    old, new = exact(tmp_path / "a", p=100), with_facts(exact(tmp_path / "b", p=100), FACTS)
    compare(old, edit(new, lambda report: report["simulation"].update(model=1)), RULE)
    errors = compare(old, edit(new, lambda report: report["simulation"].update(model=2)), RULE, status=2).stderr
    assert "model (1 and 2); measure the baseline again" in errors
