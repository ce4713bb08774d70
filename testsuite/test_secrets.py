"""No file or message holds a secret, and runs are still told apart. Every value here is made up."""

import json
import re
import shlex
import shutil

import pytest

from run_support import PAPIRTS, launch
from support import ROOT, compile_c, run

# Each secret holds this, and nothing else does.
TELLTALE = "zqzq"
ARGUMENTS = ["--token=zqzq-1", "--db-passwd", "zqzq-2", "-Dapi.key=zqzq-3", "Authorization: Bearer zqzq-4",
             '{"secret":"zqzq-5"}', "https://ann:zqzq-6@example.org/?token=zqzq-7", "--tokens=100"]
MASKED = ["--token=***", "--db-passwd", "***", "-Dapi.key=***", "Authorization: Bearer ***",
          '{"secret":"***"}', "https://***@example.org/?token=***", "--tokens=100"]


def assert_clean(folder, *results):
    for result in results:
        assert TELLTALE not in result.stdout + result.stderr
    for path in folder.rglob("*"):
        assert TELLTALE not in path.name
        assert not path.is_file() or TELLTALE.encode() not in path.read_bytes(), path


def old_report(path, *arguments):
    report = json.loads((ROOT / "testsuite/fixtures/report-v1.json").read_text())
    report["program"]["argv"] += arguments
    report["program"]["pid"] = sum(path.name.encode())
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(report))
    return path


def are_repeats(folder, *options):
    result = run(PAPIRTS, "compare", *options, folder, folder, status=None)
    said = result.stdout + result.stderr
    assert TELLTALE not in said
    assert "masked value" in said or result.returncode == 0 and "compare each" not in said
    return "masked value" not in said


def test_the_program_gets_its_secrets_and_the_report_does_not():
    report, result = launch("-ao", "echo", *ARGUMENTS)
    assert result.stdout == " ".join(ARGUMENTS) + "\n"
    assert report["program"]["argv"] == ["echo", *MASKED]


@pytest.mark.parametrize("is_linked", [True, False])
def test_no_output_of_a_run_holds_a_secret(is_linked, tmp_path, tmp_path_factory):
    program = tmp_path_factory.mktemp("programs") / "job-zqzq-8"
    shutil.copy(compile_c("hot.c") if is_linked else shutil.which("true"), program)
    flags = "-ao -s --papi-json=%n.json --papi-trace=%n.trace --papi-sample=cpu-time-ns --papi-profile=%n.profile"
    command = [program, "one", "1"] if is_linked else [PAPIRTS, "run", program]
    result = run(*command, *ARGUMENTS, "-pzqzq-8", cwd=tmp_path, env={"PAPIRTS": flags, "MY_TOKEN": "zqzq-8"})
    assert json.loads((tmp_path / "job-***.json").read_text())["program"]["argv"][-9:] == [*MASKED, "-p***"]
    assert (tmp_path / "job-***.trace").exists()
    assert_clean(tmp_path, result)


@pytest.mark.parametrize("words", [["run", "./missing --token=zqzq-1"], ["run", "--password=zqzq-1", "true"],
                                   ["bench", "true --token zqzq-1 | cat"], ["report", "https://a:zqzq-1@example.org"]])
def test_an_error_does_not_repeat_a_secret(words, tmp_path):
    result = run(PAPIRTS, *words, cwd=tmp_path, status=None)
    assert result.returncode != 0 and "***" in result.stderr
    assert_clean(tmp_path, result)


def test_older_reports_are_masked_as_they_are_read(tmp_path):
    first = old_report(tmp_path / "mixed/1.json", *ARGUMENTS, "small")
    old_report(tmp_path / "mixed/2.json", *ARGUMENTS, "large")
    other = old_report(tmp_path / "other/1.json", "--token=zqzq-9")
    copy = run(PAPIRTS, "report", "--format=json", first).stdout
    assert json.loads(copy)["program"]["argv"][-9:] == [*MASKED, "small"]
    for words in (["report", "--format=json", first.parent], ["compare", first, other],
                  ["compare", first.parent, other], ["compare", "--format=json", first, other]):
        result = run(PAPIRTS, *words, status=None)
        assert result.stdout and TELLTALE not in result.stdout + result.stderr
    assert TELLTALE in first.read_text()


def test_an_older_failure_is_masked_as_it_is_read(tmp_path):
    record = json.loads((ROOT / "testsuite/fixtures/results-v1/broken.1.1.json").read_text())
    record["reason"] += " (no answer from https://ann:zqzq-1@example.org with password=zqzq-2)"
    (tmp_path / "broken.json").write_text(json.dumps(record))
    result = run(PAPIRTS, "report", tmp_path / "broken.json", status=2)
    assert "https://***@example.org with password=***" in result.stderr


@pytest.mark.parametrize("second, same", [("zqzq-1", True), ("zqzq-2", False)])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_runs_are_repeats_only_with_the_same_secret(second, same, elsewhere, tmp_path):
    for rank, token in enumerate(["zqzq-1", second]):
        report, _ = launch("-ao", "true", f"--rank={rank}", f"--token={token}")
        if elsewhere and rank == 1:
            report["program"]["secrets"] = report["program"]["secrets"][:2] + "-0123abcd-0123456789abcdef"
        (tmp_path / f"{rank}.json").write_text(json.dumps(report))
    assert are_repeats(tmp_path, "--ignore-argument=--rank=*") == same
    assert are_repeats(tmp_path, "--ignore-argument=--rank=*", "--ignore-argument=--token=*")


def test_ignoring_one_secret_does_not_hide_a_change_in_another(tmp_path):
    for number in 1, 2:
        old_report(tmp_path / f"{number}.json", "--token=zqzq-1", f"--password=zqzq-{number + 1}")
    assert not are_repeats(tmp_path, "--ignore-argument=--token=*")
    assert are_repeats(tmp_path, "--ignore-argument=--token=*", "--ignore-argument=--password=*")


@pytest.mark.parametrize("second, same", [("zqzq-1", True), ("zqzq-2", False)])
def test_older_runs_are_repeats_only_with_the_same_secret(second, same, tmp_path):
    old_report(tmp_path / "1.json", "--token=zqzq-1")
    old_report(tmp_path / "2.json", f"--token={second}")
    assert are_repeats(tmp_path) == same


def bench(folder, *words, **options):
    return run(PAPIRTS, "bench", "--flags=-ao", "--repeats=2", *words, cwd=folder, **options)


def test_nothing_that_a_job_leaves_or_says_holds_a_secret(tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "zqzq-input.txt").write_text("input")
    (outside / "zqzq-tool").symlink_to(shutil.which("sh"))
    env = {"PLAIN": "zqzq-8 zqzq-9", "FILE": outside / "zqzq-input.txt", "TOOL": outside / "zqzq-tool",
           "LONG": "zqzq-" * 200, "API_TOKEN": "first line\nzqzq-last line"}
    commands = {"literal": "true " + shlex.join(ARGUMENTS), "expanded": "true --size $PLAIN ${FILE%.txt} $FILE",
                "echoes": """sh -c 'echo "refused $1 $2" >&2; exit 1' --token zqzq-10 $PLAIN""",
                "long": "sh -c 'echo $LONG >&2; exit 1'", "inherits": "sh -c 'printenv API_TOKEN >&2; exit 1'"}
    results = [bench(tmp_path, *[f"--name={name}" for name in commands], *commands.values(), "$TOOL -c true",
                     "--prepare=true --password zqzq-11 $PLAIN", env=env, status=2)]
    assert "(refused *** ***)" in results[0].stderr
    note = (tmp_path / "results/job.txt").read_text()
    assert commands["expanded"] in note and "program $TOOL: $TOOL -c true" in note
    assert json.loads((tmp_path / "results/literal.1.1.json").read_text())["program"]["argv"] == ["true", *MASKED]
    results += [run(PAPIRTS, "compare", f"--format={form}", "results", "results", cwd=tmp_path, status=None)
                for form in ("text", "json", "csv", "markdown")]
    assert all("literal" in result.stdout for result in results[1:])
    assert_clean(tmp_path, *results)


def test_a_variant_that_is_a_secret_names_no_folder(tmp_path):
    result = bench(tmp_path, "--variant=zqzq-1", "--variant=other=zqzq-2", "true --token=%v")
    assert (tmp_path / "results/variant-1").is_dir() and (tmp_path / "results/other").is_dir()
    assert_clean(tmp_path, result)


def test_a_wrong_output_is_quoted_without_its_secret(tmp_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite") / "say"
    folder.mkdir()
    (folder / "say").symlink_to(shutil.which("echo"))
    (folder / "benchmark").write_text("fast = hello $WORD\n")
    (folder / "say.faststdout").write_text("hello world\n")
    result = bench(tmp_path, f"--suite={folder.parent}", env={"WORD": "zqzq-" * 10}, status=2)
    assert "hello ***" in result.stderr
    assert_clean(tmp_path, result)


@pytest.mark.parametrize("command, first, second", [("true $VALUE", "zqzq-1", "zqzq-2"), ("true $VALUE", "1", "2"),
                                                    ("sh -c 'true $VALUE'", "zqzq-1", "zqzq-2")])
def test_a_job_is_resumed_only_with_the_same_values(command, first, second, tmp_path):
    bench(tmp_path, command, env={"VALUE": first})
    note = tmp_path / "results/job.txt"
    for after_a_reboot in False, True:
        if after_a_reboot:
            note.write_text(re.sub(r"(secrets ..)-\S+", r"\1-0123abcd-0123456789abcdef", note.read_text()))
        refusal = bench(tmp_path, "--resume", command, env={"VALUE": second}, status=2)
        assert "cannot be used" in refusal.stderr
        assert "had 2 of the runs already" in bench(tmp_path, "--resume", command, env={"VALUE": first}).stderr
    assert_clean(tmp_path, refusal)


def test_a_jobs_identity_is_no_digest_of_its_secrets(tmp_path):
    identities = set()
    for value in "zqzq-1", "zqzq-2":
        bench(tmp_path, f"true $VALUE --password {value}-literal", env={"VALUE": value})
        identities.add(json.loads((tmp_path / "results/true.1.1.json").read_text())["bench"]["job"])
    assert len(identities) == 1


@pytest.mark.parametrize("second, same", [("zqzq-1", True), ("zqzq-2", False)])
def test_shards_are_repeats_only_with_the_same_values(second, same, tmp_path):
    for shard, value in (1, "zqzq-1"), (2, second):
        bench(tmp_path, f"--shard={shard}/2", f"--output={shard}", "true $VALUE", env={"VALUE": value})
        shutil.copytree(tmp_path / str(shard), tmp_path / "all", dirs_exist_ok=True)
    assert are_repeats(tmp_path / "all") == same
