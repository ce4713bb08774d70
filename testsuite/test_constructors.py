"""A restart under the simulator repeats no effect of a constructor: it comes first, after a trial, or not at all."""

import json
import shutil

import pytest

from build_support import needs_boehm, pkg_config
from ghc_support import PAPIRTS_GHC, needs_ghc
from support import BUILD, ROOT, needs_simulator, run

pytestmark = needs_simulator

PAPIRTS = BUILD / "bin/papirts"
SIMULATE = ["-a1", "--papi-source=sim"]
STATIC_LIBRARY = [BUILD / "lib/libpapirts.a", "-ljansson"]

NOTING = r"""
#include <errno.h>
#include <stdio.h>
static void note(const char *what) {
  FILE *log = fopen("log", "a");
  fprintf(log, "%s %s of %s\n", what, OWNER, program_invocation_short_name);
  fclose(log);
}
__attribute__((constructor(101))) static void urgent(void) { note("urgent"); }
__attribute__((constructor)) static void plain(void) { note("plain"); }
"""
OF_THE_LIBRARY = ["urgent library of program", "plain library of program"]
OF_THE_PROGRAM = ["urgent own of program", "plain own of program"]

EMBEDDING = """
#include <papirts.h>
EARLY
int main(int argc, char **argv) {
  papirts_config config = {.size = sizeof config, .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART MORE};
  papirts_init(&argc, &argv, &config);
}
"""


@pytest.fixture(scope="module", name="parts")
def build_parts(tmp_path_factory):
    """The linker's arguments for constructors in the executable, and for those in a library."""
    folder = tmp_path_factory.mktemp("constructors")
    for owner, options in ("own", ["-c", "-o", "own.o"]), ("library", ["-shared", "-o", "libnoting.so"]):
        run("cc", "-D_GNU_SOURCE", f'-DOWNER="{owner}"', "-fPIC", *options, "-xc", "-", input=NOTING, cwd=folder)
    return {"own": [folder / "own.o"], "library": ["-Wl,--no-as-needed", folder / "libnoting.so"]}


def build(folder, source, *options):
    (folder / "main.c").write_text(source)
    run("cc", f"-I{ROOT}/include", "main.c", *options, "-o", "program", cwd=folder)


def embedding(early="", more=""):
    return EMBEDDING.replace("EARLY", early).replace("MORE", more)


def logged(folder):
    lines = (folder / "log").read_text().splitlines()
    (folder / "log").unlink()
    return lines


def assert_simulated_once(folder, *command, **options):
    assert "CPU counters (simulated)" in run(*command, cwd=folder, **options).stderr
    assert logged(folder) == OF_THE_LIBRARY + OF_THE_PROGRAM


def link_haskell(folder, parts, *options):
    (folder / "Main.hs").write_text("main = return ()\n")
    run(PAPIRTS_GHC, "Main.hs", *parts["own"], *[f"-optl{word}" for word in parts["library"]], *options, "-o",
        "program", cwd=folder)


@needs_ghc
def test_in_a_haskell_program(tmp_path, parts):
    link_haskell(tmp_path, parts)
    assert_simulated_once(tmp_path, "./program", "+RTS", *SIMULATE)
    assert_simulated_once(tmp_path, "./program", env={"GHCRTS": " ".join(SIMULATE)})
    assert_simulated_once(tmp_path, PAPIRTS, "run", *SIMULATE, "./program")


@needs_ghc
def test_the_early_restart_follows_the_policy_and_the_linked_flags(tmp_path, parts):
    link_haskell(tmp_path, parts, "-rtsopts=ignoreAll", "-with-rtsopts=--papi-source=sim -ab")
    result = run("./program", "+RTS", "--papi-source=os", env={"PAPIRTS": "--papi-source=os"}, cwd=tmp_path)
    assert "CPU counters (simulated)" in result.stderr and logged(tmp_path) == OF_THE_LIBRARY + OF_THE_PROGRAM


@needs_boehm
def test_in_a_program_of_the_boehm_host(tmp_path, parts):
    build(tmp_path, "#include <papirts_boehm.h>\nint main(int c, char **v) { papirts_boehm_init(&c, &v); }",
          *parts["own"], *parts["library"], *pkg_config(BUILD, "--libs", "papirts-boehm"))
    assert_simulated_once(tmp_path, "./program", "+RTS", *SIMULATE)


@pytest.mark.parametrize("shared", [False, True])
def test_in_a_c_program_that_asks_for_an_early_restart(tmp_path, parts, shared):
    build(tmp_path, embedding(early='PAPIRTS_RESTART_EARLY(PAPIRTS_MAY_RESTART, "");'), *parts["own"],
          *parts["library"], *(pkg_config(BUILD, "--libs", "papirts") if shared else STATIC_LIBRARY))
    assert_simulated_once(tmp_path, "./program", "+RTS", *SIMULATE)


@pytest.mark.parametrize("owner, name, once", [("own", "the program", OF_THE_PROGRAM),
                                               ("library", "libnoting.so", OF_THE_LIBRARY)])
def test_a_restart_that_would_repeat_one_is_refused_with_a_remedy_that_works(tmp_path, parts, owner, name, once):
    build(tmp_path, embedding(), *parts[owner], *STATIC_LIBRARY)
    refusal = " ".join(run("./program", "+RTS", *SIMULATE, cwd=tmp_path, status=2).stderr.split())
    assert f"constructors of {name} twice" in refusal and "papirts run" in refusal and logged(tmp_path) == once
    assert "CPU counters (simulated)" in run(PAPIRTS, "run", *SIMULATE, "./program", cwd=tmp_path).stderr
    assert logged(tmp_path) == once


def test_a_program_whose_constructors_only_fill_memory_is_restarted(tmp_path):
    if not shutil.which("c++"):
        pytest.skip("there is no C++ compiler")
    (tmp_path / "setting").write_text("blue\n")
    (tmp_path / "main.cpp").write_text("""
        #include <fstream>
        #include <iostream>
        #include <papirts.h>
        static std::string colour = [] { std::string word; std::ifstream("setting") >> word; return word; }();
        int main(int argc, char **argv) {
          papirts_config config = {sizeof config, PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART};
          papirts_init(&argc, &argv, &config);
          std::cout << colour << ' ' << std::cin.rdbuf();
        }""")
    run("c++", f"-I{ROOT}/include", "main.cpp", *STATIC_LIBRARY, "-o", "program", cwd=tmp_path)
    result = run("./program", "+RTS", *SIMULATE, input="sky", cwd=tmp_path)
    assert result.stdout == "blue sky" and "CPU counters (simulated)" in result.stderr
    assert "partial" not in result.stderr


@pytest.mark.parametrize("act, output, rest", [
    ('write(1, "once", 4)', "once", "abc"), ("read(0, &byte, 1)", "", "bc"), ('system("printf once")', "once", "abc"),
    ('rename("older", "oldest"); rename("old", "older")', "", "abc")])
def test_a_trial_lets_no_act_of_a_constructor_through(tmp_path, act, output, rest):
    build(tmp_path, embedding(early="#include <stdlib.h>\n#include <unistd.h>\n"
                              f"__attribute__((constructor)) static void act(void) {{ char byte; {act}; }}"),
          *STATIC_LIBRARY)
    (tmp_path / "old").touch()
    result = run("sh", "-c", f"./program +RTS {' '.join(SIMULATE)}; echo $?; cat", input="abc", cwd=tmp_path)
    assert result.stdout == f"{output}2\n{rest}" and not (tmp_path / "oldest").exists()


def test_a_constructor_finds_the_environment_as_it_did_the_first_time(tmp_path):
    build(tmp_path, embedding(early="""#include <stdlib.h>
        __attribute__((constructor)) static void take(void) { printf("%s", getenv("TICKET")); unsetenv("TICKET"); }"""),
          *STATIC_LIBRARY)
    assert run("./program", "+RTS", *SIMULATE, env={"TICKET": "one"}, cwd=tmp_path).stdout == "one"


def test_a_program_may_allow_them_to_run_again(tmp_path, parts):
    build(tmp_path, embedding(more="| PAPIRTS_MAY_RERUN_CONSTRUCTORS"), *parts["own"], *STATIC_LIBRARY)
    run("./program", "+RTS", *SIMULATE, cwd=tmp_path)
    assert logged(tmp_path) == OF_THE_PROGRAM * 2


def test_a_static_program_is_restarted_only_if_it_has_none(tmp_path, parts):
    for constructors, status in ([], 0), (parts["own"], 2):
        build(tmp_path, embedding(), "-static", *constructors, *STATIC_LIBRARY)
        run("./program", "+RTS", *SIMULATE, cwd=tmp_path, status=status)
    assert logged(tmp_path) == OF_THE_PROGRAM


@pytest.mark.parametrize("wrapper", [[], ["env"]])
def test_under_papirts_run(tmp_path, parts, wrapper):
    build(tmp_path, "int main(void) { return 0; }", *parts["own"], *parts["library"])
    assert_simulated_once(tmp_path, PAPIRTS, "run", *SIMULATE, *wrapper, "./program")


def test_a_program_with_start_up_code_of_its_own_is_still_counted(tmp_path):
    build(tmp_path, 'asm(".globl _start; _start: xor %edi, %edi; call _exit@PLT");', "-nostartfiles")
    run(PAPIRTS, "run", *SIMULATE, "--papi-json=report.json", "./program", cwd=tmp_path)
    assert json.loads((tmp_path / "report.json").read_text())["total"]["counts"]["l1d-accesses"] > 0
