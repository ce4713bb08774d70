"""The includes run one way, as docs/internals/architecture.md says. A module is a C file with its header."""

import graphlib
import re

import pytest

from support import ROOT

FILES = [path for folder in ("include", "rts", "sim", "tools") for path in sorted((ROOT / folder).rglob("*.[ch]"))]

TEXT = "rts/(message|quiet_write|suggestion|paths|report/paragraph)"
FLAGS = "rts/(arguments|flags|options|geometry|sample/request|papi/catalogue|papi/cpu|papi/sim_protocol)"
SOURCES = "rts/(papi/.*|sample/planning)"
LEDGER = "rts/(ledger|histogram|locking|threads|name_rules|phases|footprint|sample/journal(ing)?|report/profile)"
HOSTS = "rts/hosts/.*"


def module(path):
    return str(path.relative_to(ROOT).with_suffix(""))


def included_modules(path):
    for name in re.findall(r'^ *# *include ["<](.*?)[">]', path.read_text(), re.MULTILINE):
        candidates = [folder / name for folder in (path.parent, ROOT / "include", ROOT / "rts", ROOT / "tools")]
        yield from [module(found.resolve()) for found in candidates if found.exists()][:1]


EDGES = {(module(path), other) for path in FILES for other in included_modules(path) if other != module(path)}


def test_no_module_depends_on_itself_through_others():
    sorter = graphlib.TopologicalSorter()
    for edge in EDGES:
        sorter.add(*edge)
    order = list(sorter.static_order())
    assert order.index("rts/ledger") < order.index("rts/lifecycle")


@pytest.mark.parametrize("part, allowed", [
    pytest.param("include/.*", [], id="the public headers stand alone"),
    pytest.param(HOSTS, ["include/.*"], id="hosts see only the public API"),
    pytest.param("sim/.*", ["rts/papi/sim_protocol"], id="the simulator shares only its protocol"),
    pytest.param(FLAGS, [TEXT, "include/.*"], id="flags know no source"),
    pytest.param(SOURCES, [TEXT, FLAGS], id="sources know no ledger"),
    pytest.param(LEDGER, [TEXT, FLAGS, SOURCES, "include/.*", "rts/regions"], id="the ledger knows no report"),
    pytest.param("rts/report/.*", [TEXT, FLAGS], id="writers know no source or ledger"),
    pytest.param("rts/(?!hosts/|preload/preload$).*", ["include/.*"], id="the core knows no host or tool"),
])
def test_a_part_includes_only_what_comes_before_it(part, allowed):
    reached = {edge for edge in EDGES if re.fullmatch(part, edge[0])}
    assert reached
    assert {edge for edge in reached if not re.fullmatch("|".join([part, *allowed]), edge[1])} == set()
