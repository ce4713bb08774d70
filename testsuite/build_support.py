"""What the tests of building, installing and packaging share."""

import shlex
import shutil

import pytest

from support import BUILD, ROOT, run

# The settings of the make that runs these tests must not reach the makes that they run.
CLEAN = {"CFLAGS": "-O0", "CPPFLAGS": "", "LDFLAGS": "", "DESTDIR": "", "MAKELEVEL": "0", "CheckPackages": "YES"}
WITH_PAPI = "GhcRtsWithPapi=" + ("YES" if "PAPI_SONAME" in (BUILD / "generated/built.h").read_text() else "NO")
LINES_WALKED = 4096  # by installed_user.c

needs_boehm = pytest.mark.skipif(not (BUILD / "lib/libpapirts-boehm.a").exists(), reason="bdw-gc is not installed")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def copy_tree(destination):
    ignored = shutil.ignore_patterns(".git", "build", BUILD.name, "dist-newstyle", "testsuite")
    return shutil.copytree(ROOT, destination, symlinks=True, ignore=ignored)


def make(tree, *arguments, env=None, **options):
    return run("make", "-j2", *arguments, cwd=tree, env={**CLEAN, **(env or {})}, **options)


def files_under(folder):
    return sorted(path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())


def pkg_config(prefix, *arguments):
    return shlex.split(run("pkg-config", *arguments, env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout)


def link(source, prefix, output, module="papirts", static=False, compiler="cc"):
    flags = pkg_config(prefix, "--cflags", "--libs", *["--static"] * static, module)
    run(compiler, "-O1", *["-static"] * static, source, *flags, "-o", output)
    return output
