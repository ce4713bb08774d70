"""The tarball, the Debian package and an installation in a home folder serve an ordinary user once the source is gone.
Nothing is installed in the system: the package is laid over /usr in a mount namespace."""

import json
import os
import re
import shlex
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

from build_support import CLEAN, WITH_PAPI, copy_tree, files_under, make, needs, pkg_config
from ghc_support import needs_ghc
from support import BUILD, PROGRAMS, ROOT, count, needs_simulator, run

pytestmark = needs("git")

NOBODY = 65534
IS_ROOT = os.geteuid() == 0
AS_USER = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] * IS_ROOT
GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": 1}
MAIN = "main :: IO ()\nmain = print (length (show (product [1 .. 5000 :: Integer])))\n"


class User:
    """An ordinary user with a new home. Commands come after `wrapper`, and with `path` first on the PATH."""

    def __init__(self, home, wrapper=AS_USER, path="/usr/bin"):
        self.home, self.wrapper, self.path = home, wrapper, path
        home.mkdir()
        give_away(home)

    def run(self, command, **options):
        env = {**CLEAN, **GIT, "HOME": self.home, "TMPDIR": self.home, "CABAL_DIR": self.home, "CCACHE_DIR": self.home,
               "PATH": f"{self.path}:{os.environ['PATH']}"}
        return run(*self.wrapper, "sh", "-ec", f'[ "$(id -u)" -ne 0 ]; {command}', cwd=self.home, env=env, **options)

    def write(self, name, text):
        (self.home / name).write_text(text)
        give_away(self.home / name)

    def report(self):
        return json.loads((self.home / "report.json").read_text())

    def needs(self, program):
        if self.run(f"command -v {program}", status=None).returncode != 0:
            pytest.skip(f"an ordinary user cannot run {program}")


def give_away(path):
    if IS_ROOT:
        run("chown", "-R", f"{NOBODY}:{NOBODY}", path)


def commit_a_copy(folder):
    copy_tree(folder)
    for command in ("init -q", "add -A", "-c user.name=test -c user.email=test@example.invalid commit -q -m All"):
        run("git", *command.split(), cwd=folder, env=GIT)
    return folder


@pytest.fixture(scope="module")
def public():
    """A folder that any user can enter, as pytest's own are not."""
    with tempfile.TemporaryDirectory(prefix="papirts-") as folder:
        os.chmod(folder, 0o755)
        if run(*AS_USER, "test", "-x", folder, status=None).returncode != 0:
            pytest.skip("cannot become an ordinary user who can enter the temporary folder")
        yield Path(folder)


@pytest.fixture(scope="module")
def name():
    return "papirts-" + pkg_config(BUILD, "--modversion", "papirts")[0]


@pytest.fixture(scope="module")
def tarball(tmp_path_factory, name):
    tree = commit_a_copy(tmp_path_factory.mktemp("dist") / "tree")
    (tree / "untracked.txt").touch()
    make(tree, "dist", env=GIT)
    return tree / "build" / f"{name}.tar.gz"


def test_the_tarball_holds_the_tracked_files_under_one_folder(tarball, name):
    tracked = run("git", "ls-files", cwd=tarball.parent.parent, env=GIT).stdout.splitlines()
    with tarfile.open(tarball) as archive:
        assert archive.getnames() == [f"{name}/{path}" for path in tracked]
        assert archive.getmember(f"{name}/.ci/run").mode == 0o755
    assert "Makefile" in tracked and "untracked.txt" not in tracked


def test_another_clone_gives_the_same_tarball(tarball, tmp_path):
    run("git", "clone", "-q", tarball.parent.parent, tmp_path / "clone", env=GIT, umask=0o077)
    make(tmp_path / "clone", "dist", env=GIT)
    assert (tmp_path / "clone/build" / tarball.name).read_bytes() == tarball.read_bytes()


def test_dist_outside_a_clone_says_why_not(tmp_path):
    tree = copy_tree(tmp_path / "tree")
    assert "run it in a clone" in make(tree, "dist", status=2).stderr
    assert files_under(tree / "build") == []


@pytest.fixture(scope="module")
def user_of_tarball(public, tarball, name):
    """Builds the tarball once, with a git that fails, for ~/.local and for the package. The source is then deleted."""
    user = User(public / "of-tarball", path=public / "of-tarball/.local/bin")
    user.prefix = user.home / ".local"
    user.write("git", "#!/bin/sh\nexit 127\n")
    give_away(shutil.copy(tarball, user.home))
    make_goal = f"PATH=$PWD:$PATH; umask 077; make -C {name} {WITH_PAPI}"
    user.run(f"chmod +x git; umask 077; tar -xf {tarball.name}; {make_goal} install PREFIX={user.prefix}")
    user.packaging = user.run(f"{make_goal} deb CheckPackages=NO; mv {name}/build/*.deb .", status=None)
    user.run(f"rm -r {name} git")
    return user


@pytest.fixture(scope="module")
def package(user_of_tarball):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("dpkg-dev is not installed")
    result = user_of_tarball.packaging
    if "is from no Debian package" in result.stderr:
        pytest.skip(result.stderr)
    assert result.returncode == 0, result.stderr
    [package] = user_of_tarball.home.glob("*.deb")
    return package


@pytest.fixture(scope="module")
def unpacked(package, public):
    run("dpkg-deb", "--raw-extract", package, public / "unpacked")
    return public / "unpacked"


def field(package, name):
    return run("dpkg-deb", "--field", package, name).stdout.strip()


def test_the_package_is_roots_and_lies_in_usr(package, unpacked, name):
    assert f"{field(package, 'Package')}-{field(package, 'Version')}" == name
    for line in run("dpkg-deb", "--contents", package).stdout.splitlines():
        assert re.match(r"(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root .* \./(usr/|$)", line)
    run("md5sum", "--check", "DEBIAN/md5sums", cwd=unpacked)
    for path in ("man/man1/papirts.1.gz", "man/man3/papirts_init.3.gz", "bash-completion/completions/papirts",
                 "doc/papirts/copyright", "doc/papirts/docs/ghc.md"):
        assert (unpacked / "usr/share" / path).is_file()
    assert "rpath" not in (unpacked / "usr/lib/pkgconfig/papirts.pc").read_text()


def test_the_package_has_every_program_of_the_build(unpacked):
    for path in files_under(BUILD / "bin") + files_under(BUILD / "libexec"):
        assert os.path.lexists(unpacked / "usr" / path.relative_to(BUILD))


def test_the_package_depends_on_all_that_it_links_loads_and_runs(package, unpacked, tmp_path):
    depends = set(re.findall(r"(?:^|, )([^ ,]+)", field(package, "Depends")))
    files = [path for path in files_under(unpacked / "usr") if not path.is_symlink()]
    dynamic = run("objdump", "-p", *files, status=None).stdout
    wanted = set(re.findall(r"NEEDED +(\S+)", dynamic)) - set(re.findall(r"SONAME +(\S+)", dynamic))
    loaded = re.findall(rb"libpapi\.so[.\d]*\d", (unpacked / "usr/lib/libpapirts.a").read_bytes())
    assert bool(loaded) == WITH_PAPI.endswith("YES")
    linked = re.findall(r" -l(\w+)", (unpacked / "usr/libexec/papirts/ghc/link.sh").read_text().splitlines()[-1])
    assert "jansson" in linked
    wanted |= {soname.decode() for soname in loaded} | {f"lib{library}.a" for library in linked}
    wanted |= {Path(os.readlink(path)).name for path in unpacked.rglob("vgpreload*")} | {"bin/nm"}
    for file in wanted:
        assert depends & set(re.findall(r"^([^: ]+)", run("dpkg-query", "-S", f"*/{file}").stdout, re.M)), file
    assert "ghc" in field(package, "Recommends") and "gnuplot" in field(package, "Recommends")

    (tmp_path / "control").write_text("Source: none\n")
    run("dpkg-checkbuilddeps", "-I", "-d", field(package, "Depends"), tmp_path / "control")


@pytest.fixture(scope="module")
def user_of_package(public, unpacked):
    overlay = f'mount -t overlay -o lowerdir={shlex.quote(str(unpacked))}/usr:/usr overlay /usr; exec "$@"'
    isolate = ["unshare", "--mount", *["--map-root-user"] * (not IS_ROOT), "sh", "-ec", overlay, "sh"]
    user = User(public / "of-package", isolate + (AS_USER or ["unshare", "--map-user=1000", "--map-group=1000"]))
    probe = user.run("true", status=None)
    if probe.returncode != 0:
        pytest.skip(f"cannot lay a folder over /usr in a namespace: {probe.stderr.strip()}")
    user.prefix = Path("/usr")
    return user


@pytest.fixture(params=["package", "tarball"])
def user(request):
    user = request.getfixturevalue(f"user_of_{request.param}")
    assert user.run("rm -f report.json; command -v papirts").stdout == f"{user.prefix}/bin/papirts\n"
    return user


@needs_ghc
@needs_simulator
def test_an_ordinary_user_does_the_main_job(user):
    user.needs("ghc")
    user.write("Main.hs", MAIN)
    result = user.run("papirts-ghc -O2 -rtsopts Main.hs -o program >&2;"
                      "./program +RTS -sstderr -a1 --papi-source=sim --papi-json=report.json -RTS")
    assert result.stdout == "16326\n" and "CPU counters (simulated)" in result.stderr
    assert user.report()["phases"]["gc"]["entries"] == sum(map(int, re.findall(r"(\d+) colls", result.stderr)))
    assert 0 < count(user.report(), "gc", "l1d-misses") < count(user.report(), "gc", "l1d-accesses")
    assert "l1d-misses" in user.run("papirts report report.json").stdout


@needs_simulator
def test_an_ordinary_user_simulates_an_unmodified_program(user):
    assert user.run("papirts run -a1 --papi-source=sim --papi-json=report.json -- /bin/echo hello").stdout == "hello\n"
    assert user.report()["events"]["l1d-misses"]["status"] == "simulated"
    assert count(user.report(), "total", "l1d-misses") > 0


@needs_simulator
def test_an_ordinary_user_profiles_a_program_linked_through_pkg_config(user):
    user.write("walk.c", (PROGRAMS / "installed_user.c").read_text())
    user.run(f"cc -g walk.c $(PKG_CONFIG_PATH={user.prefix}/lib/pkgconfig pkg-config --cflags --libs papirts) -o walk;"
             "./walk +RTS --papi-source=sim --papi-sample=l1d-misses:1000 --papi-profile=misses.folded -RTS")
    assert re.search(r"^gc.*;main \d+$", (user.home / "misses.folded").read_text(), re.M)


@needs_ghc
@needs("cabal")
def test_an_ordinary_user_builds_a_cabal_project_with_the_installed_haskell_package(user):
    user.needs("cabal")
    user.write("config", "")  # names no package repository, so cabal has nothing to fetch
    user.write("cabal.project", f"packages: . {user.prefix}/share/papirts/haskell\nwith-compiler: papirts-ghc\n")
    user.write("example.cabal", "cabal-version: 2.0\nname: example\nversion: 1\nbuild-type: Simple\n"
               "executable example\n  main-is: Example.hs\n  build-depends: base, papirts\n"
               "  ghc-options: -rtsopts\n  default-language: Haskell2010\n")
    user.write("Example.hs", 'import Papirts\nmain = mapM_ (withRegion "step" . print) [1, 2, 3 :: Int]\n')
    result = user.run("cabal run -v1 -O0 --offline example -- +RTS -ao --papi-json=report.json -RTS")
    assert result.stdout.endswith("1\n2\n3\n")
    assert user.report()["regions"]["step"]["entries"] == 3


def test_the_debian_13_script_refuses_an_ordinary_user_before_it_makes_anything(public):
    user = User(public / "of-script")
    user.write("debian13.sh", (ROOT / "packaging/debian13.sh").read_text())
    assert "must run as root" in user.run("sh debian13.sh test systems papirts.tar.gz", status=1).stderr
    assert not (user.home / "systems").exists()
