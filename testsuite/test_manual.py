"""The manual pages and the bash completion agree with the help texts and the headers."""

import os
import pty
import re
import select
import shlex
import subprocess
import textwrap

import pytest

from build_support import link, needs
from support import BUILD, PROGRAMS, ROOT, measure, needs_simulator, run

PAPIRTS = BUILD / "bin/papirts"
MAN = BUILD / "share/man"
PAGES = ["man1/papirts.1", "man1/papirts-ghc.1", "man3/papirts.3"]
COMPLETION = BUILD / "share/bash-completion/completions/papirts"

pytestmark = pytest.mark.skipif(not COMPLETION.exists(), reason="the build had WithManual=NO")


def definitions(*command):
    """The terms of a help text, each with its explanation."""
    entries = re.findall(r"^  (\S+) +(.*(?:\n {4,}.*)*)", run(PAPIRTS, *command, "--help").stdout, re.M)
    return {term: squeezed(text) for term, text in entries}


def squeezed(text):
    return " ".join(text.split())


def rendered(page):
    return re.sub(".\b", "", run("mandoc", "-Tascii", "-Owidth=1000", MAN / page).stdout)


def test_both_ways_of_asking_give_the_same_help():
    for command in definitions():
        assert run(PAPIRTS, "help", command).stdout == run(PAPIRTS, command, "--help").stdout


@needs("mandoc")
@pytest.mark.parametrize("page", PAGES)
def test_a_page_is_well_formed_and_gives_the_version(page):
    assert run("mandoc", "-Tlint", "-Wwarning", MAN / page).stdout == ""
    assert run(PAPIRTS, "--version").stdout.splitlines()[0] in rendered(page)
    assert not re.search("@[A-Z]+@", rendered(page))


@needs("mandoc")
def test_the_page_has_all_that_the_help_texts_have():
    page = squeezed(rendered("man1/papirts.1"))
    assert {"run", "compare"} <= set(definitions())
    for command, summary in definitions().items():
        usage = run(PAPIRTS, command, "--help").stdout.splitlines()[0].removeprefix("Usage: ")
        assert f"{usage} {summary}." in page
        for term, text in definitions(command).items():
            assert f"{term} {text}" in page


@needs("mandoc")
def test_the_page_of_papirts_ghc_has_the_flags():
    flags = {term: text for term, text in definitions("run").items() if re.match("-[^-]|--papi-", term)}
    page = squeezed(rendered("man1/papirts-ghc.1"))
    assert "-a1" in flags
    assert [term for term, text in flags.items() if f"{term} {text}" not in page] == []


@needs("mandoc")
@pytest.mark.parametrize("header", sorted((ROOT / "include").glob("*.h")), ids=lambda path: path.name)
def test_the_page_of_the_api_has_each_function_and_comment(header):
    page, text = squeezed(rendered("man3/papirts.3")), header.read_text()
    functions = re.findall(r"^PAPIRTS_API ([^(]*\b(papirts_\w+)\([^;]*;)", text, re.M)
    assert functions
    for declaration, name in functions:
        assert squeezed(declaration) in page
        assert f"{name}," in page.partition("SYNOPSIS")[0]
        assert (MAN / f"man3/{name}.3").read_text() == ".so man3/papirts.3\n"
    for comment in re.findall(r"^/\*(.*?)\*/", text, re.M | re.S):
        assert squeezed(re.sub(r"^ \*|----", "", comment, flags=re.M)) in page


@needs("mandoc")
def test_the_example_of_the_api_runs(tmp_path):
    example = re.search(r"^EXAMPLES\n(.*?)^SEE ALSO", rendered("man3/papirts.3"), re.M | re.S)[1]
    (tmp_path / "example.c").write_text(textwrap.dedent(example))
    report, _ = measure(link(tmp_path / "example.c", BUILD, tmp_path / "example"), "-ao")
    assert report["phases"]["gc"]["entries"] == 1


@needs("mandoc")
@needs_simulator
def test_the_examples_of_the_command_run(tmp_path):
    examples = re.findall(r"^ +(papirts [a-z]+.*)", rendered("man1/papirts.1").split("\nEXAMPLES\n")[1], re.M)
    (tmp_path / "script.py").write_text("import gc; gc.collect()\n")
    for name in ("old", "new"):
        link(PROGRAMS / "installed_user.c", BUILD, tmp_path / name)
    # Simulated counts repeat exactly, so the gate passes on any machine.
    script = "\n".join(examples).replace("--flags=-a1", "--flags='-a1 --papi-source=sim'")
    result = run("sh", "-ec", script, cwd=tmp_path, env={"PATH": f"{PAPIRTS.parent}:{os.environ['PATH']}"})
    assert "page-faults" in result.stderr and "mutator" in result.stdout


def offered(line):
    """What the function offers for a line without quotes. Readline ends a word at each = and : too."""
    script = f"""source {shlex.quote(str(COMPLETION))}
        COMP_LINE=$1 COMP_POINT=${{#1}}; _papirts papirts "$2"; printf '%s\\n' "${{COMPREPLY[@]}}" """
    result = run("bash", "-uc", script, "bash", line, re.split("[ =:]", line)[-1])
    assert result.stderr == ""
    return set(result.stdout.split())


def test_completion_offers_the_commands_and_options_of_the_help_texts():
    assert offered("papirts ") == offered("papirts help ") == set(definitions())
    for command in definitions():
        names = {re.match(r"--[a-z-]+=?|-a.|-.", term)[0] for term in definitions(command)}
        assert offered(f"papirts {command} -") == names | {"--help"}


def test_completion_offers_the_values_that_are_accepted():
    log = ROOT / "testsuite/fixtures/before.log"
    formats = offered("papirts compare --format=")
    assert len({run(PAPIRTS, "compare", f"--format={name}", log, log).stdout for name in formats}) == len(formats) >= 4
    refusal = run(PAPIRTS, "run", "--papi-source=wrong", "true", status=2).stderr
    assert offered("papirts run --papi-source=") == set(re.split(", | and ", refusal.split("there are ")[1].strip()))


@pytest.mark.parametrize("line", ["papirts run -- ./program --papi-", "papirts run ./program -a",
                                  "papirts bench --repeats=", "papirts bench --repeats ", "papirts nonsense --f"])
def test_completion_offers_nothing_where_ours_would_be_wrong(line):
    assert offered(line) == set()


def after_tab(typed, folder):
    """Types into a real bash and presses Tab. Returns the line as it then is."""
    (folder / "bashrc").write_text(f"""source {shlex.quote(str(COMPLETION))}
        bind -x '"\\C-t": printf "<%s>END" "$READLINE_LINE"'; PS1=READY""")
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "dumb", "INPUTRC": os.devnull, "HISTFILE": os.devnull}
    shell = subprocess.Popen(["bash", "--noprofile", "--rcfile", folder / "bashrc", "-i"], cwd=folder / "work",
                             stdin=theirs, stdout=theirs, stderr=theirs, env=environment, start_new_session=True)

    def read_until(word, text=b""):
        while word not in text:
            assert select.select([ours], [], [], 120)[0], text
            text += os.read(ours, 4096)
        return text.decode()

    try:
        read_until(b"READY")
        os.write(ours, typed.encode() + b"\t\x14")
        return re.search("<(.*)>END", read_until(b">END"))[1]
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("typed, added", [
    ("papirts comp", "are "),
    ("papirts --v", "ersion "),
    ("papirts compare --form", "at="),
    ("papirts compare --format=m", "arkdown "),
    ("papirts compare --format m", "arkdown "),
    ("papirts compare two", r"\ words.json "),
    (r"papirts compare two\ w", "ords.json "),
    ("papirts compare 'two w", "ords.json' "),
    ("papirts report $", ""),
    ("papirts bench --suite=", "suite/"),
    ("papirts bench --event=l1d-m", "isses "),
    ("papirts bench --flags=--papi-so", "urce="),
    ("papirts list dtlb", "-misses "),
    ("papirts run -a+l1d-m", "isses "),
    ("papirts run --papi-domain=user+", "kernel "),
    ("papirts run --papi-json=tw", r"o\ words.json "),
    ("papirts run -a1 -- mkfif", "o "),
    ("papirts run -a1 -- cat tw", r"o\ words.json "),
])
def test_tab_completes_in_a_real_shell(tmp_path, typed, added):
    (tmp_path / "work/suite").mkdir(parents=True)
    (tmp_path / "work/two words.json").touch()
    assert after_tab(typed, tmp_path) == typed + added
