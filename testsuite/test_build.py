"""The build settings, other compilers, and installing.

One copy of the tree is compiled from nothing: with clang, and without the optional parts. The other builds start from
copies of that one, so they also show that make notices a change of setting."""

import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from build_support import CLEAN, LINES_WALKED, WITH_PAPI, copy_tree, files_under, link, make, needs, needs_boehm
from ghc_support import needs_ghc
from support import BUILD, PROGRAMS, ROOT, count, measure, needs_simulator, run

COMPILER = ["CC=clang", "CFLAGS=-O2", "Werror=YES"] if shutil.which("clang") else []


def without_modules(folder, *modules):
    """An environment in which pkg-config knows all its modules but these."""
    folder.mkdir()
    default = run("pkg-config", "--variable=pc_path", "pkg-config").stdout.strip()
    for searched in filter(None, reversed(f"{os.environ.get('PKG_CONFIG_PATH', '')}:{default}".split(":"))):
        for path in Path(searched).glob("*.pc"):
            if path.stem not in modules and path.exists():
                shutil.copyfile(path, folder / path.name)
    return {"PKG_CONFIG_LIBDIR": folder, "PKG_CONFIG_PATH": ""}


@pytest.fixture(scope="module")
def without_papi(tmp_path_factory):
    """A build with no JDK, where pkg-config knows neither PAPI nor libgc, and including papi.h is an error."""
    folder = tmp_path_factory.mktemp("without-papi")
    tree = copy_tree(folder / "tree")
    (folder / "papi.h").write_text("#error papi.h was included\n")
    env = without_modules(folder / "modules", "papi", "bdw-gc") | {"CPATH": folder}
    output = make(tree, *COMPILER, "GhcRtsWithPapi=NO", f"JDK={folder}", env=env).stdout
    program = link(PROGRAMS / "installed_user.c", tree / "build", folder / "program")
    return SimpleNamespace(tree=tree, build=tree / "build", output=output, program=program)


@pytest.fixture(scope="module")
def whole(without_papi, tmp_path_factory):
    """A tree that is built with every part that this machine allows."""
    tree = shutil.copytree(without_papi.tree, tmp_path_factory.mktemp("whole") / "tree", symlinks=True)
    make(tree, *COMPILER, WITH_PAPI)
    return tree


@pytest.fixture
def remake(whole):
    """Makes that tree again. Returns the steps that make printed, as pairs of a verb and a file."""
    def steps(*arguments):
        return re.findall(r"^  (\w+) +(\S+)$", make(whole, *COMPILER, WITH_PAPI, *arguments).stdout, re.M)
    return steps


def test_without_papi_no_output_has_a_trace_of_libpapi(without_papi):
    libraries = [without_papi.build / "lib" / name for name in ("libpapirts.a", "libpapirts.so")]
    assert "PAPI_" not in run("nm", *libraries).stdout
    for path in files_under(without_papi.build):
        assert not re.search(rb"libpapi\.so|-lpapi\b|PAPI_library_init", path.read_bytes()), path


def test_without_papi_doctor_names_the_setting(without_papi):
    text = " ".join(run(without_papi.build / "bin/papirts", "doctor", env={"PAPIRTS_GHC": "/no/ghc"}).stdout.split())
    assert re.search("papi not built [^;]*; set GhcRtsWithPapi = YES", text)
    assert re.search(r"hosts not built boehm \([^)]*libgc-dev", text)


def test_the_version_names_what_was_left_out(without_papi):
    parts = dict(re.findall("(.*?): (.*)", run(without_papi.build / "bin/papirts", "--version").stdout))
    assert parts["PAPI"] == "not built" and "boehm" not in parts["Hosts"] and "boehm" in parts["Hosts not built"]


def test_without_papi_the_os_source_counts(without_papi):
    report, _ = measure(without_papi.program, "-ao")
    assert count(report, "gc", "page-faults") == pytest.approx(LINES_WALKED * 64 / 4096, abs=5)


@needs_simulator
def test_without_papi_the_simulator_counts(without_papi):
    report, _ = measure(without_papi.program, "-a1 --papi-source=sim")
    assert count(report, "gc", "l1d-misses") == pytest.approx(LINES_WALKED, rel=0.05)


def test_without_papi_asking_for_it_names_the_setting(without_papi):
    result = run(without_papi.program, "+RTS", "-a1", "--papi-source=papi", "-RTS", status=2)
    assert "GhcRtsWithPapi" in result.stderr


def test_a_build_prints_a_short_line_for_each_step_and_then_what_it_left_out(without_papi):
    lines = without_papi.output.splitlines()
    steps = [line for line in lines if re.fullmatch(r"  [a-z]+ +\S+", line)]
    assert "  compile   tools/main.c" in steps and "  link      build/bin/papirts" in steps
    assert lines[:len(steps)] == steps
    assert all(line.startswith("papirts: built without ") for line in lines[len(steps):])


@pytest.mark.parametrize("line", [
    "PAPI: GhcRtsWithPapi is NO", "the boehm host: .*libgc-dev", "the jvm host: .*default-jdk-headless"])
def test_a_part_that_is_left_out_is_named_with_the_reason(without_papi, line):
    assert re.search(f"^papirts: built without {line}$", without_papi.output, re.M)


def test_the_version_names_the_hosts_that_were_built_and_those_left_out(without_papi):
    version = run(without_papi.build / "bin/papirts", "--version").stdout
    hosts = re.search(r"^Hosts: (.*)", version, re.M)[1].split(", ")
    assert "python" in hosts and not {"boehm", "jvm"} & set(hosts)
    assert re.search(r"boehm \(.*libgc-dev\), jvm \(.*default-jdk-headless\)", " ".join(version.split()))
    assert not list(without_papi.build.rglob("*papirts-boehm*"))


def test_a_part_that_is_turned_off_is_named_with_its_setting_and_leaves_the_build(whole, tmp_path):
    tree = shutil.copytree(whole, tmp_path / "tree", symlinks=True)
    output = make(tree, *COMPILER, WITH_PAPI, "WithBoehm=NO", "WithSimulator=NO").stdout
    assert "the boehm host: WithBoehm is NO\n" in output and "the simulator: WithSimulator is NO\n" in output
    products = [path.name for part in ("include", "lib", "libexec") for path in files_under(tree / "build" / part)]
    assert "libpapirts.a" in products and not [name for name in products if "boehm" in name or "amd64" in name]


def test_a_second_make_does_nothing(remake):
    assert remake() == [] and remake("Werror=NO") == []


def test_a_changed_source_is_compiled_alone_and_what_holds_it_is_linked_again(whole, remake):
    (whole / "tools/main.c").touch()
    assert remake() == [("compile", "tools/main.c"), ("link", "build/bin/papirts")]


def test_a_changed_header_compiles_what_includes_it(whole, remake):
    (whole / "monitor/unwind.h").touch()
    compiled = [file for verb, file in remake() if verb == "compile"]
    assert "monitor/unwind.c" in compiled and all(file.startswith("monitor/") for file in compiled)


def test_a_deleted_source_leaves_the_library(whole, remake):
    (whole / "rts/base/passing.c").write_text("int a_passing_name = 1;\n")
    remake("library")
    assert "a_passing_name" in run("nm", whole / "build/lib/libpapirts.a").stdout
    (whole / "rts/base/passing.c").unlink()
    remake()
    assert "a_passing_name" not in run("nm", whole / "build/lib/libpapirts.a").stdout


def test_v_1_prints_the_commands(whole):
    (whole / "tools/main.c").touch()
    assert re.search(r" -Wall .* -c tools/main.c ", make(whole, *COMPILER, WITH_PAPI, "V=1").stdout)


@pytest.mark.parametrize("arguments, jobs", [
    ([], len(os.sched_getaffinity(0))), (["-j1"], 1), (["-j7"], 7), (["second"], 1)])
def test_make_takes_every_core_unless_it_is_given_jobs_or_several_goals(arguments, jobs):
    probe = "include Makefile\njobs:; @echo $(or $(filter -j%,$(MAKEFLAGS)),-j1)\nsecond:; @:\n"
    assert run("make", "-f", "-", "jobs", *arguments, cwd=ROOT, env=CLEAN, input=probe).stdout == f"-j{jobs}\n"


def test_only_the_command_needs_glib_and_the_preload_needs_only_libc():
    def needed(path):
        return set(re.findall(r"NEEDED +(lib[^.]+)", run("objdump", "-p", BUILD / path).stdout))
    assert needed("libexec/papirts/libpapirts-preload.so") == {"libc"}
    assert needed("lib/libpapirts.so") == {"libc", "libjansson"}
    assert "libglib-2" not in needed("libexec/papirts/papirts-monitor")


def test_plain_make_names_missing_packages_and_compiles_nothing(tmp_path):
    tree = copy_tree(tmp_path / "tree")
    result = make(tree, "library", env=without_modules(tmp_path / "modules", "jansson", "papi"), status=2)
    assert "apt-get install libjansson-dev libpapi-dev\n" in result.stderr
    assert "GhcRtsWithPapi=NO" in result.stderr
    assert not list(tree.rglob("*.o"))


@pytest.mark.parametrize("arguments, message", [
    (["GhcRtsWithPapi=yes"], "YES or NO"),
    (["uninstall", "PREFIX=relative"], "absolute path"),
    (["uninstall", "PREFIX=/a,b"], "cannot hold ,"),
    (["uninstall", "PREFIX=/it's"], "cannot hold '"),
])
def test_a_bad_setting_is_refused(tmp_path, arguments, message):
    assert message in make(ROOT, *arguments, f"BUILD={tmp_path}", f"DESTDIR={tmp_path}/", status=2).stderr


@pytest.fixture(scope="module")
def installed(whole, tmp_path_factory):
    """Installs as a packager does: into DESTDIR, then moved to PREFIX. The checkout is then deleted."""
    folder = tmp_path_factory.mktemp("install")
    tree = shutil.copytree(whole, folder / "checkout", symlinks=True)
    run("chmod", "-R", "go=", tree)
    staging, prefix = folder / "the staging", folder / "the prefix"
    result = make(tree, "install", f"PREFIX={prefix}", f"DESTDIR={staging}", *COMPILER, WITH_PAPI, umask=0o077)
    assert f'"{prefix}" holds a space' in result.stderr and not prefix.exists()
    (staging / prefix.relative_to("/")).rename(prefix)
    assert files_under(staging) == []
    shutil.rmtree(tree)
    return prefix


def test_installed_files_are_readable_by_all_and_do_not_name_the_checkout(installed):
    assert (installed / "share/doc/papirts/LICENSE").exists()
    for path in installed.rglob("*"):
        assert path.stat().st_mode & 0o004, path
    for path in files_under(installed):
        assert b"checkout/build" not in path.read_bytes(), path


@needs_simulator
@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_the_installed_library_finds_its_simulator(installed, tmp_path, static):
    program = link(PROGRAMS / "installed_user.c", installed, tmp_path / "program", static=static)
    assert ("libpapirts.so.0" in run("objdump", "-p", program).stdout) != static
    report, _ = measure(program, "-a1 --papi-source=sim")
    assert count(report, "gc", "l1d-misses") == pytest.approx(LINES_WALKED, rel=0.05)


@needs_ghc
@needs_simulator
def test_the_installed_papirts_ghc_makes_a_program_that_counts(installed, tmp_path):
    (tmp_path / "Main.hs").write_text("main :: IO ()\nmain = print (length (show (product [1 .. 5000 :: Integer])))\n")
    run(installed / "bin/papirts-ghc", "-rtsopts", "Main.hs", "-o", "program", cwd=tmp_path)
    report, result = measure(tmp_path / "program", "-sstderr -a1 --papi-source=sim")
    assert result.stdout == "16326\n"
    assert report["phases"]["gc"]["entries"] == sum(map(int, re.findall(r"(\d+) colls", result.stderr)))
    assert count(report, "gc", "l1d-misses") > 0


@needs_boehm
@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_the_installed_boehm_host_counts(installed, tmp_path, static):
    program = link(ROOT / "examples/boehm/word_index.c", installed, tmp_path / "program", "papirts-boehm", static)
    report, result = measure(program, "-ao")
    assert f" {report['phases']['gc']['entries']} collections" in result.stdout


def test_uninstall_removes_what_was_installed_and_nothing_else(installed, tmp_path):
    copy = shutil.copytree(installed, tmp_path / "root/opt", symlinks=True)
    (copy / "lib/libother.a").write_text("")
    make(ROOT, "uninstall", "PREFIX=/opt", f"DESTDIR={tmp_path}/root", f"BUILD={tmp_path}/unbuilt")
    assert files_under(copy) == [copy / "lib/libother.a"]


@pytest.fixture(scope="module")
def by_clang(whole):
    assert "clang version" in run("readelf", "--string-dump=.comment", whole / "build/lib/libpapirts.so").stdout
    return whole / "build"


@needs("clang")
def test_clang_builds_all_that_the_default_compiler_does(by_clang):
    def products(build):
        return [path.relative_to(build) for part in ("bin", "lib", "libexec") for path in files_under(build / part)]
    assert set(products(by_clang)) >= set(products(BUILD)) != set()


@needs("clang")
@needs_simulator
@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_what_clang_built_counts_and_simulates(by_clang, tmp_path, static):
    program = link(PROGRAMS / "installed_user.c", by_clang, tmp_path / "program", static=static, compiler="clang")
    report, _ = measure(program, "-ao")
    assert count(report, "gc", "page-faults") == pytest.approx(LINES_WALKED * 64 / 4096, abs=5)
    report, _ = measure(program, "-a1 --papi-source=sim")
    assert count(report, "gc", "l1d-misses") == pytest.approx(LINES_WALKED, rel=0.05)
