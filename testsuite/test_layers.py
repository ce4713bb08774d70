"""make check-layers can fail: it is run on small trees with the project's own table, each with one fault."""

import sys

import pytest

from support import ROOT, run

SOUND = {
    "include/papirts.h": "",
    "rts/base/text.h": "",
    "rts/protocol/simulator.h": "",
    "rts/ledger/records.h": '#include "base/text.h"',
    "rts/ledger/ledger.h": '#include "papirts.h"',
    "rts/ledger/ledger.c": '#include "ledger.h"\n#include "ledger/records.h"',
    "rts/report/writers.h": "void write_json(void);",
    "rts/report/json.c": '#include "report/writers.h"\nvoid write_json(void) {}',
    "rts/hosts/preloaded.h": '#include "papirts.h"',
    "rts/hosts/ruby/hooks.h": "",
    "rts/hosts/ruby/preloaded.c": '#include "hosts/preloaded.h"\n#include "hooks.h"',
    "rts/preload/preload.c": '#include "hosts/preloaded.h"\n#include "ledger/ledger.h"\nvoid start(void) {}',
    "sim/caches.h": '#include "protocol/simulator.h"',
    "tools/main.c": '#include "report/writers.h"',
}


def check(folder, changes, **options):
    """`changes` replace files of the sound tree, and None deletes one."""
    files = {name: text for name, text in (SOUND | changes).items() if text is not None}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    run("sh", "-ec", """
        for file; do cc -Iinclude -Irts -MM -MP -MF "$file.d" -x c "$file"; done
        cc -Irts -fPIC -c rts/report/json.c -o rts/report/json.o
        ar qc library.a rts/report/json.o
        cc -Iinclude -Irts -fPIC -shared rts/preload/preload.c library.a -o preload.so""", "sh", *files, cwd=folder)
    return run(sys.executable, ROOT / "mk/layers.py", f"--table={ROOT}/mk/layers.txt", "--preload=preload.so",
               "--objects=.", *[f"{name}.d" for name in files], cwd=folder, **options).stderr.splitlines()


def test_a_sound_tree_passes(tmp_path):
    assert check(tmp_path, {}) == []


FAULTS = {
    "upwards": (
        {"rts/base/text.c": '#include "../ledger/ledger.h"'},
        "rts/base/text.c: includes rts/ledger/ledger.h, but rts/base/ may not see rts/ledger/"),
    "in a header that nothing includes": (
        {"include/extra.h": '#include "base/text.h"'},
        "include/extra.h: includes rts/base/text.h, but include/ may not see rts/base/"),
    "loose": ({"rts/loose.c": ""}, "rts/loose.c: lies in no layer"),
    "a folder with no row": ({"rts/new/new.c": ""}, "rts/new/new.c: lies in no layer"),
    "a host sees the library": (
        {"rts/hosts/ruby/hooks.h": '#include "base/text.h"'},
        "rts/hosts/ruby/preloaded.c: includes rts/base/text.h, but rts/hosts/ruby/ may not see rts/base/"),
    "a host sees another": (
        {"rts/hosts/jvm/preloaded.c": '#include "hosts/ruby/hooks.h"'},
        "rts/hosts/jvm/preloaded.c: includes rts/hosts/ruby/hooks.h, but rts/hosts/jvm/ may not see rts/hosts/ruby/"),
    "the simulator sees more than its protocol": (
        {"sim/main.c": '#include "base/text.h"'}, "sim/main.c: includes rts/base/text.h, but sim/ may not see"),
    "one program sees another": (
        {"tools/main.c": '#include "../sim/caches.h"'}, "tools/main.c: includes sim/caches.h, but tools/ may not see"),
    "a private header leaks": (
        {"rts/ledger/ledger.h": '#include "records.h"'},
        "rts/preload/preload.c: includes rts/ledger/records.h, which is private to rts/ledger/"),
    "a stale row": (
        {"rts/ledger/records.h": None, "rts/ledger/ledger.c": ""},
        "rts/ledger/records.h: the table of layers names it"),
    "a cycle": (
        {"rts/ledger/records.c": '#include "ledger.h"'}, "modules include each other: rts/ledger/"),
    "a writer in the preload": (
        {"rts/preload/preload.c": "void write_json(void);\nvoid start(void) { write_json(); }"},
        "rts/report/json.c: writes reports, yet preload.so holds its write_json"),
}


@pytest.mark.parametrize("changes, complaint", FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named(tmp_path, changes, complaint):
    complaints = check(tmp_path, changes, status=1)
    assert any(line.startswith(complaint) for line in complaints), complaints
