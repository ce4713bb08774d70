"""The commands, programs and links in the manual work.

Each page's indented commands run in order, in a folder that has the files they name."""

import os
import re
import shutil

import pytest

from ghc_support import needs_ghc
from run_support import PAPIRTS
from support import BUILD, ROOT, needs_simulator, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "benchmarks/README.md"]
COMMAND = re.compile(r"(papirts(-ghc)? |cc |cp |sed |mkdir |export |parallel |tool=|VALGRIND_LIB=|\.?\w*/[\w/]+ )")

# Synopses. Other tests run make, cabal and the installing, in surroundings of their own.
NOT_RUN = re.compile(r"[A-Z]{3,}[] ]|^\.\./")

HASKELL = "main = print (length (show (product [1 .. 3000 :: Integer])))\n"
C = "#include <papirts.h>\nint main(int argc, char **argv) { return papirts_init(&argc, &argv, 0); }\n"


def commands(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL).replace("\\\n", "")
    lines = [line[4:] for line in text.splitlines() if line.startswith("    ")]
    return [line for line in lines if COMMAND.match(line) and not NOT_RUN.search(line.replace("RTS ", ""))]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the commands expect to find."""
    folder = tmp_path_factory.mktemp("files")
    (folder / "Main.hs").write_text(HASKELL)
    (folder / "program.c").write_text(C)
    (folder / "script.py").write_text("import gc\ngc.collect()\n")
    run(BUILD / "bin/papirts-ghc", "-outputdir", tmp_path_factory.mktemp("objects"), "Main.hs", "-o", "program",
        cwd=folder)
    for copy in ["old/solver", "new/solver", "trees", "suite/one/one", "build/benchmarks/bin/primes",
                 "build/benchmarks/bin/one"]:
        (folder / copy).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "program", folder / copy)
    (folder / "suite/one/benchmark").write_text("fast = 1\nnormal = 2\n")
    (folder / "suite/one/one.faststdout").write_text(run(folder / "program").stdout)
    for link, target in [("benchmarks", "suite"), ("examples", ROOT / "examples"), ("build/lib", BUILD / "lib"),
                         ("build/libexec", BUILD / "libexec")]:
        (folder / link).symlink_to(target)
    return folder


@needs_ghc
@needs_simulator
@pytest.mark.parametrize("page", filter(commands, PAGES), ids=lambda page: page.name)
def test_commands(page, files, tmp_path):
    folder = shutil.copytree(files, tmp_path / "work", symlinks=True)
    script = "\n".join(commands(page))
    environment = {"PATH": f"{BUILD}/bin:/usr/bin:{os.environ['PATH']}", "PKG_CONFIG_PATH": BUILD / "lib/pkgconfig"}
    if page.name == "comparing.md":  # its first gate needs results
        for name in "before", "after":
            run(PAPIRTS, "bench", "--flags=-a1 --papi-source=sim", f"--output={name}", "./program small-input",
                cwd=folder)
    result = run("bash", "-exc", script, cwd=folder, env=environment)
    if page.name == "worked-example.md":
        assert re.search(r"^evacuate +gc +[\d,]+ +[\d,]+ +-", result.stdout, re.MULTILINE)
        change = re.search(r"gc:l2-misses \(simulated\)\n.*?\ntally +\S+ +(\S+)%", result.stdout, re.DOTALL)[1]
        assert float(change) < -70
    else:
        made = set(os.listdir(folder)) - set(os.listdir(files))
        assert made or re.search("CPU counters|Summary|papirts-total", result.stdout + result.stderr)


def test_the_embedding_example_compiles_and_collects(tmp_path):
    page = (ROOT / "docs/embedding.md").read_text()
    (tmp_path / "program.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    run("sh", "-c", "cc -Wall -Werror program.c $(pkg-config --cflags --libs papirts) -o program", cwd=tmp_path,
        env={"PKG_CONFIG_PATH": BUILD / "lib/pkgconfig"})
    assert re.search(r"collections +1\n", run(tmp_path / "program", "+RTS", "-ao").stderr)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_installed_manual_has_no_dead_link():
    pages = list((BUILD / "share/doc/papirts").rglob("*.md"))
    links = [page.parent / path for page in pages for path in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())]
    assert len(links) > 50 and [link for link in links if not link.exists()] == []


def test_the_readme_lists_every_page_and_the_manual_every_flag():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:-1])
    flags = re.findall(r"^  (-[-\w+#?]+)", run(PAPIRTS, "run", "--help").stdout, re.MULTILINE)
    text = (ROOT / "docs/flags.md").read_text() + (ROOT / "docs/run.md").read_text()
    assert len(flags) > 15 and [flag for flag in flags if f"`{flag}" not in text] == []
