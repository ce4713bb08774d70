"""What other programs depend on: sonames, exported names, layouts, the headers and the version."""

import re

import pytest

from build_support import needs, needs_boehm, pkg_config
from support import BUILD, PROGRAMS, ROOT, measure, run

each_library = pytest.mark.parametrize("library, header", [
    ("libpapirts", "papirts.h"),
    pytest.param("libpapirts-boehm", "papirts_boehm.h", marks=needs_boehm),
])
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wundef", "-pedantic-errors", "-Werror"]


def released(library):
    return (ROOT / "testsuite/fixtures" / f"{library}.so.0.symbols").read_text().split()


@each_library
@pytest.mark.parametrize("suffix, table", [(".a", "--extern-only"), (".so", "--dynamic")])
def test_a_library_exports_the_released_names_and_its_header_declares_them(library, header, suffix, table):
    listing = run("nm", table, "--defined-only", BUILD / "lib" / (library + suffix)).stdout
    exported = set(re.findall(r"^[0-9a-f]+ \w (\S+)$", listing, re.M))
    declared = set(re.findall(r"^PAPIRTS_API [^(]*\b(papirts_\w+)\(", (ROOT / "include" / header).read_text(), re.M))
    assert exported == set(released(library)), "list a new name in testsuite/fixtures; a lost one needs a new soname"
    assert exported == declared


@each_library
def test_the_soname_is_that_of_the_list(library, header):
    assert re.search(rf"SONAME +{library}\.so\.0\n", run("objdump", "-p", BUILD / "lib" / f"{library}.so").stdout)


def test_layouts_and_constants_are_as_released():
    assert run("cc", "-fsyntax-only", f"-I{ROOT}/include", PROGRAMS / "released_layout.c").stderr == ""


@pytest.mark.parametrize("header", sorted(path.name for path in (ROOT / "include").glob("*.h")))
@pytest.mark.parametrize("compiler, standard", [
    pytest.param(compiler, standard, marks=needs(compiler))
    for compilers, standards in [(["cc", "clang"], ["c99", "c17"]), (["c++", "clang++"], ["c++11", "c++20"])]
    for compiler in compilers for standard in standards])
def test_a_header_compiles_alone_and_twice_without_a_warning(header, compiler, standard):
    language = ["c++", "-Wold-style-cast", "-Wzero-as-null-pointer-constant"] if "+" in standard else ["c"]
    result = run(compiler, f"-std={standard}", *STRICT, f"-I{ROOT}/include", "-fsyntax-only", "-x", *language, "-",
                 input=f"#include <{header}>\n" * 2)
    assert result.stderr == ""


@needs("c++")
@each_library
def test_a_cxx_program_links_with_every_function_and_counts(library, header, tmp_path):
    uses = "".join(f"auto *volatile use_{name} = &{name};\n" for name in released(library))
    source = f"""#include <{header}>
        {uses}
        int main(int argc, char **argv) {{
          papirts_config config{{}};
          config.size = sizeof config;
          if (papirts_init(&argc, &argv, &config) != PAPIRTS_OK) return 1;
          for (int i = 0; i < 3; i++) papirts_gc_begin(), papirts_gc_end(nullptr);
        }}"""
    flags = pkg_config(BUILD, "--cflags", "--libs", library.removeprefix("lib"))
    run("c++", "-std=c++11", *STRICT, "-x", "c++", "-", *flags, "-o", tmp_path / "program", input=source)
    assert measure(tmp_path / "program", "-ao")[0]["phases"]["gc"]["entries"] == 3


def test_the_command_pkg_config_and_the_haskell_package_give_one_version():
    [version] = pkg_config(BUILD, "--modversion", "papirts")
    assert re.fullmatch(r"\d+\.\d+\.\d+", version)
    assert run(BUILD / "bin/papirts", "--version").stdout.splitlines()[0] == f"papirts {version}"
    assert re.search(r"^version: +(\S+)", (ROOT / "haskell/papirts.cabal").read_text(), re.M)[1] == version


def test_every_preloaded_host_is_in_the_list_that_starts_them():
    listed = re.search(r"define PRELOADED_HOSTS\(X\)(.*?)\n\n", (ROOT / "rts/hosts/preloaded.h").read_text(), re.S)[1]
    assert set(re.findall(r"X\((\w+)\)", listed)) == {path.parent.name for path in ROOT.glob("rts/hosts/*/preloaded.c")}
