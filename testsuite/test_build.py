"""The build settings, other compilers, and installing. Each build is of a copy of the tree."""

import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from build_support import LINES_WALKED, WITH_PAPI, copy_tree, files_under, link, make, needs, needs_boehm
from ghc_support import needs_ghc
from support import BUILD, PROGRAMS, ROOT, count, measure, needs_simulator, run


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
    """A build where pkg-config knows neither PAPI nor libgc, and including papi.h is an error."""
    folder = tmp_path_factory.mktemp("without-papi")
    tree = copy_tree(folder / "tree")
    (folder / "papi.h").write_text("#error papi.h was included\n")
    env = without_modules(folder / "modules", "papi", "bdw-gc")
    output = make(tree, "GhcRtsWithPapi=NO", f"CPPFLAGS=-I{folder}", env=env).stdout
    program = link(PROGRAMS / "installed_user.c", tree / "build", folder / "program")
    return SimpleNamespace(build=tree / "build", output=output, program=program)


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


def test_a_host_that_is_left_out_is_named_with_its_package(without_papi):
    assert re.search(r"Boehm.*left out.*libgc-dev", without_papi.output)
    assert not list(without_papi.build.rglob("*papirts-boehm*"))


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
def installed(tmp_path_factory):
    """Installs as a packager does: into DESTDIR, then moved to PREFIX. The checkout is then deleted."""
    folder = tmp_path_factory.mktemp("install")
    tree, staging, prefix = copy_tree(folder / "checkout"), folder / "the staging", folder / "the prefix"
    result = make(tree, "install", f"PREFIX={prefix}", f"DESTDIR={staging}", WITH_PAPI, umask=0o077)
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
    run(installed / "bin/papirts-ghc", "Main.hs", "-o", "program", cwd=tmp_path)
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
def by_clang(tmp_path_factory):
    tree = copy_tree(tmp_path_factory.mktemp("clang") / "tree")
    make(tree, "CC=clang", "CFLAGS=-O2", "Werror=YES", WITH_PAPI)
    assert "clang version" in run("readelf", "--string-dump=.comment", tree / "build/lib/libpapirts.so").stdout
    return tree / "build"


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
