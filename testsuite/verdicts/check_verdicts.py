"""How often the gate of docs/gating.md is right, on programs of six runtimes with their own noise."""

import json
import os
import re
import shlex
import shutil
import statistics
import time
from pathlib import Path

import pytest

from ghc_support import PAPIRTS_GHC
from run_support import PAPIRTS
from support import ROOT, count, needs_simulator, run

pytestmark = needs_simulator

SOURCES = Path(__file__).parent
GATES = int(os.environ.get("VERDICT_GATES") or 20)
GROWTH = 0.05

RECIPE = re.search(r"\n\n((?:    .*\n)+)", (ROOT / "docs/gating.md").read_text())[1]
FLAGS = next(word for word in shlex.split(RECIPE) if word.startswith("--flags="))
RULES = [f"--fail-above={rule}" for rule in re.findall(r"--fail-above (\S+)", RECIPE)]

# What each needs, how it is built, its command, and the argument that says how much work it does.
RUNTIMES = {
    "haskell": ("ghc", [PAPIRTS_GHC, "-O", "Tree.hs", "-o", "tree"], "./tree", 400),
    "python": ("/usr/bin/python3", None, "/usr/bin/python3 -I tally.py", 100),
    "ruby": ("ruby", None, "ruby --disable-gems tally.rb", 3000),
    "lua": ("lua5.4", None, "lua5.4 fields.lua", 50000),
    "threaded": ("ghc", [PAPIRTS_GHC, "-O", "-threaded", "-with-rtsopts=-N2", "Workers.hs", "-o", "workers"],
                 "./workers", 500),
    "jvm": ("javac", ["javac", "Tally.java"], "java -Xbatch Tally", 10000)}


class Program:
    def __init__(self, folder, command):
        self.folder, self.command = folder, command
        self.runs, self.seconds = [], []  # of each job

    def measure(self, job, work):
        """Makes a job with the default settings. Returns the mean of its instructions."""
        start = time.monotonic()
        run(PAPIRTS, "bench", FLAGS, f"--output={job}", f"{self.command} {work}", cwd=self.folder, timeout=3000)
        self.seconds.append(time.monotonic() - start)
        reports = [json.loads(path.read_text()) for path in (self.folder / job).glob("*.json")]
        self.runs.append(len(reports))
        return statistics.mean(count(report, "total", "instructions") for report in reports)

    def gate(self, before, after, expected):
        result = run(PAPIRTS, "compare", before, after, *RULES, cwd=self.folder, status=None)
        if result.returncode != expected:
            print(result.stderr)
        return result.returncode


@pytest.mark.parametrize("name", RUNTIMES)
def test_unchanged_work_passes_and_more_is_caught(name, tmp_path):
    needed, build, command, work = RUNTIMES[name]
    if not shutil.which(needed):
        pytest.skip(f"{needed} is not installed")
    shutil.copytree(SOURCES, tmp_path, dirs_exist_ok=True)
    if build:
        run(*build, cwd=tmp_path)
    program = Program(tmp_path, command)

    # Each job is the baseline of the next.
    same = [program.measure(f"same-{job}", work) for job in range(GATES + 1)]
    unchanged = [program.gate(f"same-{job}", f"same-{job + 1}", expected=0) for job in range(GATES)]

    # Starting the runtime is part of the total, so 5% of that takes more than 5% of the argument.
    growth_by_doubling = program.measure("doubled", 2 * work) / statistics.mean(same) - 1
    more_work = round(work * (1 + GROWTH / growth_by_doubling))
    more = [program.measure(f"more-{job}", more_work) for job in range(GATES)]
    changed = [program.gate(f"same-{job}", f"more-{job}", expected=1) for job in range(GATES)]
    growth = statistics.mean(more) / statistics.mean(same) - 1

    print(f"\n{name}: of {GATES} unchanged, {unchanged.count(0)} passed and {unchanged.count(1)} failed; "
          f"of {GATES} with {growth:.1%} more work, {changed.count(1)} failed and {changed.count(0)} passed; "
          f"a job had {min(program.runs)} to {max(program.runs)} runs of {statistics.mean(same) / 1e6:.0f} million "
          f"instructions, and took {statistics.median(program.seconds):.0f} s")
    assert growth == pytest.approx(GROWTH, abs=0.01), "the added work is not what it should be"
    assert unchanged.count(1) <= 0.05 * GATES
    assert unchanged.count(0) >= 0.9 * GATES
    assert changed.count(1) >= 0.95 * GATES
