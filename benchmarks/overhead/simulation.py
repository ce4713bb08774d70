"""The simulator beside Cachegrind, and how much the nursery's size moves the mutator's count."""

import collections
import json
import re
import statistics
from pathlib import Path
from typing import Iterator, Union

from harness import ROOT, SCRATCH, Command, Line, c_program, haskell, interleave, output_of, ratios

PROGRAMS = ROOT / "testsuite/programs"
CACHEGRIND = ["valgrind", "-q", "--tool=cachegrind", "--cachegrind-out-file=/dev/null"]
CACHES = ["--cache-sim=yes", "--branch-sim=no", "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
BRANCHES = ["--cache-sim=no", "--branch-sim=yes"]
SIMULATED = "--papi-source=sim --papi-json=/dev/null"


def simulator() -> Iterator[Line]:
    """Cachegrind / the simulator"""
    start = Path(__file__).with_name("start_papirts.c")
    workloads: list[tuple[str, Command]] = [
        ("Haskell", [haskell(PROGRAMS / "sim_map.hs"), 200_000, "+RTS", "-V0"]),
        ("C", [c_program(PROGRAMS / "sim_workload.c", str(start)), 600_000]),
    ]
    for name, command in workloads:
        native, floor, their_caches, our_caches, their_branches, our_branches = interleave(
            5, command, ["valgrind", "-q", "--tool=none", *command], [*CACHEGRIND, *CACHES, *command],
            ["env", f"PAPIRTS=-a1 {SIMULATED}", *command], [*CACHEGRIND, *BRANCHES, *command],
            ["env", f"PAPIRTS=-ab {SIMULATED}", *command])

        def slowdown(times: list[float]) -> str:
            return f"{statistics.median(ratios(times, native)):.1f} times native"

        yield Line(f"{name}: caches / -a1", ratios(their_caches, our_caches), at_least=3, detail=slowdown(our_caches))
        yield Line(f"{name}: caches / Valgrind with no tool", ratios(their_caches, floor), detail=slowdown(floor))
        yield Line(f"{name}: branches / -ab", ratios(their_branches, our_branches), at_least=2,
                   detail=slowdown(our_branches))
        yield Line(f"{name}: branches / Valgrind with no tool", ratios(their_branches, floor))


def outside_the_collector(command: Command) -> collections.Counter[str]:
    """Callgrind's instructions for each function of a stock program, outside GarbageCollect."""
    output_of(["valgrind", "-q", "--tool=callgrind", "--callgrind-out-file=calls", "--compress-strings=no",
               "--compress-pos=no", "--toggle-collect=GarbageCollect", "--collect-atstart=yes", *command])
    costs: collections.Counter[str] = collections.Counter()
    function, is_call = "", False
    for line in (SCRATCH / "calls").read_text().splitlines():
        if line.startswith("fn="):
            function = re.sub(r"'\d+$", "", line[3:])
        elif line[:1].isdigit() and not is_call:
            costs[function] += sum(map(int, line.split()[1:]))
        is_call = line.startswith("calls=")
    return costs


def nursery() -> Iterator[Union[Line, str]]:
    """The mutator's simulated instructions, -A64k / -A64m"""
    source, size = PROGRAMS / "sim_map.hs", 60_000
    counts, pauses, stock = [], [], []
    for flag in "-A64k", "-A64m":
        output_of([haskell(source), size, "+RTS", "-V0", flag, "-a+instructions", "--papi-source=sim",
                   "--papi-json=nursery.json"])
        phases = json.loads((SCRATCH / "nursery.json").read_text())["phases"]
        counts.append(phases["mutator"]["counts"]["instructions"])
        pauses.append(phases["gc"]["entries"])
        whole, start_up = (outside_the_collector([haskell(source, stock=True), work, "+RTS", "-V0", "-s", flag])
                           for work in (size, 1))
        whole.subtract(start_up)
        stock.append(whole)
    more = pauses[0] - pauses[1]
    small, large = counts
    yield Line("as counted", [small / large], at_most=1.005,
               detail=f"{more} more collections, {(small - large) / more:.0f} for each")
    stock[0].subtract(stock[1])
    scheduler = sum(stock[0].values())
    yield Line("less what stock GHC adds, by Callgrind", [(small - scheduler) / large], at_most=1.005,
               detail=f"{scheduler / more:.0f} a collection")
    yield "    most in " + ", ".join(f"{name} {cost / more:.0f}" for name, cost in stock[0].most_common(5))
