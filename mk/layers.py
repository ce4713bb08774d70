"""Holds the source to the table of layers, by what the compiler says that each file includes.

Prints a line for each fault, and exits with 1 if there is one."""

import argparse
import graphlib
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Optional

Includes = dict[str, list[str]]


@dataclass
class Table:
    """mk/layers.txt, which explains its rows."""
    sees: dict[str, set[str]] = field(default_factory=dict)
    private: set[str] = field(default_factory=set)
    writers: set[str] = field(default_factory=set)

    def place_of(self, file: str) -> Optional[tuple[str, str]]:
        """The file's row, and the folder that the row matched."""
        for row in reversed(self.sees):
            if match := re.match(re.escape(row).replace(r"\*", "[^/]+"), file):
                return row, match[0]
        return None


def read_table(path: Path) -> Table:
    table = Table()
    layers: set[str] = set()
    for number, line in enumerate(path.read_text().splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        if len(words) < 2 or words[0] not in ("layer", "program", "private", "writers"):
            sys.exit(f"{path}:{number}: expected layer, program, private or writers, and then a path")
        kind, name, *seen = words
        if unknown := set(seen) - layers - {"above"}:
            sys.exit(f"{path}:{number}: {min(unknown)} is no layer above this row")
        if kind in ("private", "writers"):
            (table.private if kind == "private" else table.writers).add(name)
        else:
            table.sees[name] = set(layers if "above" in seen else seen)
        if kind == "layer":
            layers.add(name)
    return table


def read_includes(dependency_files: list[Path]) -> Includes:
    """The first rule of each file is "TARGET: SOURCE HEADER...", continued over lines."""
    includes = {}
    for path in dependency_files:
        rule = path.read_text().replace("\\\n", " ").splitlines()[0]
        source, *headers = map(os.path.relpath, rule.partition(":")[2].split())
        includes[source] = list(dict.fromkeys(headers))
    return includes


def stale_rows(table: Table, includes: Includes) -> Iterator[str]:
    for header in sorted((table.private | table.writers) - includes.keys()):
        yield f"{header}: the table of layers names it, but there is no such file"


def wrong_includes(table: Table, includes: Includes) -> Iterator[str]:
    for file, headers in includes.items():
        place = table.place_of(file)
        if not place:
            yield f"{file}: lies in no layer; move it into one, or give its folder a row"
            continue
        row, folder = place
        for header in headers:
            other = table.place_of(header)
            if not other or other == place:
                continue
            if header in table.private:
                yield f"{file}: includes {header}, which is private to {other[1]}"
            elif other[0] not in table.sees[row]:
                yield f"{file}: includes {header}, but {folder} may not see {other[1]}"


def cycles(includes: Includes) -> Iterator[str]:
    """Among modules, each of which is a C file with its header."""
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for file, headers in includes.items():
        module, *used = (os.path.splitext(name)[0] for name in [file, *headers])
        sorter.add(module, *(other for other in used if other != module))
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        yield "modules include each other: " + " -> ".join(reversed(error.args[1]))


def defined_names(path: Path, *options: str) -> set[str]:
    listing = subprocess.run(["nm", "--defined-only", *options, path], check=True, stdout=subprocess.PIPE, text=True)
    return {line.split()[-1] for line in listing.stdout.splitlines()}


def writers_in_preload(table: Table, includes: Includes, preload: Path, objects: Path) -> Iterator[str]:
    held = defined_names(preload)
    if not held:
        yield f"{preload}: has no symbols, so what it holds cannot be seen; link it without -s"
    for file, headers in includes.items():
        compiled = objects / Path(file).with_suffix(".o")
        if file.startswith("rts/") and file.endswith(".c") and table.writers & set(headers) and compiled.exists():
            if names := held & defined_names(compiled, "--extern-only"):
                yield f"{file}: writes reports, yet {preload.name} holds its {', '.join(sorted(names))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, required=True)
    parser.add_argument("--preload", type=Path, required=True, help="the preloaded library")
    parser.add_argument("--objects", type=Path, required=True, help="the folder of the build's objects")
    parser.add_argument("dependency_files", type=Path, nargs="+", help="what cc -MM wrote for each source and header")
    given = parser.parse_args()
    table, includes = read_table(given.table), read_includes(given.dependency_files)
    faults = [*stale_rows(table, includes), *wrong_includes(table, includes), *cycles(includes),
              *writers_in_preload(table, includes, given.preload, given.objects)]
    if faults:
        sys.exit("\n".join([*faults, f"papirts: the source does not keep to {given.table}"]))


if __name__ == "__main__":
    main()
