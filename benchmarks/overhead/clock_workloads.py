"""The workloads on which modelled cycles are held to the clock, and their split into two halves."""

import random
from dataclasses import dataclass
from typing import Iterator

from harness import BUILD, HERE, ROOT, SCRATCH, Command, output_of

TUNING, HELD_OUT = "tuning", "held-out"

# A program's variants, by name. They do one job in different ways, so their times can be compared.
Variants = dict[str, Command]


@dataclass(frozen=True)
class Workload:
    program: str
    variant: str
    command: tuple[str, ...]
    half: str
    linked: bool

    @property
    def name(self) -> str:
        return f"{self.program}/{self.variant}"


def suite() -> dict[str, Variants]:
    """All but `parallel`, whose work depends on the schedule."""
    haskell = {"interpreter": 28, "live-tree": 50_000, "partitions": 1500, "primes": 20_000, "queens": 11,
               "sieve": 4_000_000}
    boehm = {"array-walk": 80, "trees": 40, "word-table": 150_000}
    nurseries = {"interpreter": ["1m"], "sieve": ["1m"]}
    output_of(["make", "-s", "-C", ROOT / "benchmarks", "built", f"BUILD={BUILD}",
               f"programs={' '.join([*haskell, *boehm])}"])
    folder = BUILD / "benchmarks/bin"
    programs: dict[str, Variants] = {name: {"boehm": [folder / name, size]} for name, size in boehm.items()}
    for name, size in haskell.items():
        programs[name] = {f"A{nursery}": [folder / name, size, "+RTS", "-V0", f"-A{nursery}"]
                          for nursery in nurseries.get(name, ["128k", "1m", "32m"])}
    return programs


def causes() -> dict[str, Variants]:
    program = SCRATCH / "causes"
    output_of(["cc", "-O2", HERE / "causes.c", "-o", program])
    rows = [line.split() for line in output_of([program]).splitlines()]
    return {name: {variant: [program, name, variant] for variant in variants} for name, *variants in rows}


def write_inputs() -> None:
    """Lines of a number and some words, which are as unevenly common as those of a language."""
    chance = random.Random(1)
    words = ["".join(chance.choices("eeettaaooinnsshrdlcumwfgypb", k=chance.randint(2, 9))) for _ in range(20_000)]
    drawn = chance.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=360_000)
    lines = [f"{chance.randrange(10 ** 6)} {' '.join(drawn[at:at + 6])}\n" for at in range(0, len(drawn), 6)]
    (SCRATCH / "long.txt").write_text("".join(lines))
    (SCRATCH / "short.txt").write_text("".join(lines[:12_000]))
    (SCRATCH / "pi.bc").write_text("scale = 450; 4 * a(1)\nquit\n")
    (SCRATCH / "script.sh").write_text("#!/bin/sh\n" + "".join(
        f'for {word}_ in $(cat $1); do [ -f ${word}_ ] && echo "${word}_" | wc -l; done\n' for word in words[:12]))


def debian() -> dict[str, Variants]:
    """By their full paths, since a version manager may have put a script of the same name first."""
    write_inputs()
    table = ("create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000) "
             "select i, i * 7919 % 20011 k from n;")
    query = "select sum((select i from t where k = o.i)) from t o where i <= 60;"
    lua = "local t, s = {} for i = 1, 250000 do t[i * %d] = i end for i = 1, 250000 do s = t[i * %d] end"
    python = "import gc; gc.%s(); rows = [{'key': [n, str(n)]} for n in range(60000)]"
    programs: dict[str, Variants] = {
        "bc": {"pi": ["-l", "pi.bc"]},
        "bzip2": {"9": ["-9", "-c", "short.txt"]},
        "gzip": {level: [f"-{level}", "-c", "short.txt"] for level in "16"},
        "lua5.4": {"dense": ["-e", lua % (1, 1)], "sparse": ["-e", lua % (7919, 7919)]},
        "mawk": {"words": ["{ for (i = 2; i <= NF; i++) seen[$i]++ }", "long.txt"]},
        "perl": {"words": ["-ne", r"$seen{$_}++ for /[a-z]+/g", "short.txt"]},
        "python3": {switch: ["-S", "-c", python % switch] for switch in ["enable", "disable"]},
        "sed": {"swap": ["-E", r"s/([a-z]+) ([a-z]+)/\2 \1/", "short.txt"]},
        "shellcheck": {"loops": ["--severity=error", "script.sh"]},
        "sort": {"text": ["--parallel=1", "long.txt"], "numeric": ["--parallel=1", "-n", "long.txt"]},
        "sqlite3": {"scan": [":memory:", f"pragma automatic_index = off; {table} {query}"],
                    "index": [":memory:", f"{table} create index by_key on t(k); {query}"]},
        "xz": {level: [f"-{level}", "-T1", "-c", "short.txt"] for level in "02"},
    }
    return {name: {variant: [f"/usr/bin/{name}", *arguments] for variant, arguments in variants.items()}
            for name, variants in programs.items()}


def workloads() -> Iterator[Workload]:
    """In each group, the programs go to the two halves in turn, in the order of their names. No result has a say
    in that, and a program's variants stay together."""
    for group in suite, causes, debian:
        for place, (program, variants) in enumerate(sorted(group().items())):
            for variant, command in variants.items():
                yield Workload(program, variant, tuple(map(str, command)), HELD_OUT if place % 2 else TUNING,
                               linked=group is suite)
