"""Running the simulator alone, as the library starts it."""

import collections
import functools
import json
import shutil
from pathlib import Path

import pytest

from support import BUILD, PROGRAMS, SIMULATOR, build_once, compile_c, run

# In the order of enum sim_counter.
Counts = collections.namedtuple("Counts", """
    instructions l1_accesses l1_misses l2_misses llc_misses tlb_misses
    conditional_branches conditional_misses indirect_branches indirect_misses other_branches
    cycles stalls_frontend stalls_branch stalls_backend stalls_memory l1i_misses first_touches""")

# Cachegrind counts each element of a rep instruction, and the simulator does not. For the two to be compared, glibc's
# memcpy and memset must do without them.
WITHOUT_REP = {"GLIBC_TUNABLES": ":".join(f"glibc.cpu.x86_rep_{name}_threshold={2**40}" for name in ("movsb", "stosb"))}


def run_tool(tool, *words, **options):
    """Gives every tool one environment: its size places the stack, which moves a small cache's misses."""
    environment = {"VALGRIND_LIB": SIMULATOR.parent, "VALGRIND_LAUNCHER": SIMULATOR, **WITHOUT_REP}
    return run(tool, f"--tool={tool.name.split('-')[0]}", "-q", "--command-line-only=yes", "--vgdb=no", *words,
               env=environment, **options)


def simulate(*words, **options):
    return run_tool(SIMULATOR, *words, **options)


@functools.lru_cache(maxsize=None)
def built(name):
    if name.endswith(".c"):
        flags = run("pkg-config", "--cflags", "valgrind").stdout.split()
        return compile_c(name, *flags, "-fno-builtin-memcpy", library=False)  # a built-in one may use rep
    if not shutil.which("ghc"):
        pytest.skip("ghc is not installed")
    program = BUILD / "testsuite" / Path(name).stem
    return build_once(program, "ghc", "-O", "-rtsopts", "-outputdir", f"{program}.objects", PROGRAMS / name, "-o",
                      program)


def printed(*words):
    result = simulate(*words)
    assert result.stderr == ""
    return {name: values for name, *values in map(json.loads, result.stdout.splitlines())}
