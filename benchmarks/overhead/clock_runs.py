"""Runs a workload natively, under Cachegrind and under the timing model, and reads what each says."""

import json
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from typing import Any, Optional, Sequence

from clock_workloads import Workload
from harness import BUILD, SCRATCH, CannotRun, Command

ROUNDS = 15
ENVIRONMENT = {"LC_ALL": "C", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0",
               **{name: os.environ[name] for name in ["PATH", "HOME", "XDG_CACHE_HOME"] if name in os.environ}}
CACHEGRIND = ["valgrind", "-q", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes",
              "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]


@dataclass
class Usage:
    """The kernel knows the total to the nanosecond, but splits it by where its timer's ticks fell."""
    total: float
    user: float


@dataclass
class Native:
    user_seconds: float
    kernel_share: float
    median_over_least: float
    gc_share: Optional[float]


@dataclass
class Cachegrind:
    counts: dict[str, int]
    cpu_seconds: float


@dataclass
class Modelled:
    counts: dict[str, int]
    gc_share: Optional[float]
    hertz: float
    cpu_seconds: float


def run(command: Command, **variables: str) -> Usage:
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                 stderr=errors, cwd=SCRATCH, env={**ENVIRONMENT, **variables})
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            errors.seek(0)
            raise CannotRun(f"{child.args!r} failed: {errors.read().decode(errors='replace').strip()}")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_utime)


def kernel_share(runs: Sequence[Usage]) -> float:
    return 1 - sum(usage.user for usage in runs) / sum(usage.total for usage in runs)


def measured_gc_share(workload: Workload, in_kernel: float) -> float:
    """A phase's CPU time includes the kernel's, which in these programs goes to page faults. So the kernel's time
    within the phases is taken from each by its share of the faults."""
    shares = []
    for _ in range(5):
        whole = run(workload.command, PAPIRTS="-ao --papi-json=clock-native.json").total
        report = json.loads((SCRATCH / "clock-native.json").read_text())
        gc, total = report["phases"]["gc"]["counts"], report["total"]["counts"]
        user = whole * (1 - in_kernel) * 1e9
        kernel = max(0, total["cpu-time-ns"] - user)
        in_gc = gc["cpu-time-ns"] - kernel * gc["page-faults"] / total["page-faults"]
        shares.append(max(0, in_gc) / (total["cpu-time-ns"] - kernel))
    return float(statistics.median(shares))


def natively(workloads: Sequence[Workload]) -> dict[str, Native]:
    """User time is the least total of the runs, times the user's share of all their ticks. The workloads take turns,
    so that a busy spell does not cover all the runs of one. Where the kernel's share is large, it needs more ticks."""
    runs: dict[Workload, list[Usage]] = {workload: [] for workload in workloads}
    for turn in range(2 * ROUNDS):
        for workload, so_far in runs.items():
            if turn < ROUNDS or kernel_share(so_far) > 0.15:
                so_far.append(run(workload.command))
    found = {}
    for workload, usages in runs.items():
        totals, in_kernel = [usage.total for usage in usages], kernel_share(usages)
        found[workload.name] = Native(min(totals) * (1 - in_kernel), in_kernel, statistics.median(totals) / min(totals),
                                      measured_gc_share(workload, in_kernel) if workload.linked else None)
    return found


def under_cachegrind(workload: Workload) -> Cachegrind:
    with tempfile.NamedTemporaryFile("r", errors="replace", dir=SCRATCH) as output:
        usage = run([*CACHEGRIND, f"--cachegrind-out-file={output.name}", *workload.command])
        rows = {line.split()[0]: line.split()[1:] for line in output if line.startswith(("events:", "summary:"))}
    return Cachegrind(dict(zip(rows["events:"], map(int, rows["summary:"]))), usage.total)


def under_the_model(workload: Workload, machine: str) -> Modelled:
    path = SCRATCH / f"clock-{workload.program}-{workload.variant}.json"
    usage = run([BUILD / "bin/papirts", "run", "-as", "-a+instructions", "--papi-source=sim",
                 f"--papi-machine={machine}", f"--papi-json={path}", "--", *workload.command])
    report: dict[str, Any] = json.loads(path.read_text())
    counts = report["total"]["counts"]
    if not counts.get("cycles"):
        raise CannotRun(f"{workload.name}: the simulator counted no cycles")
    gc_share = report["phases"]["gc"]["counts"]["cycles"] / counts["cycles"] if workload.linked else None
    return Modelled(counts, gc_share, report["simulation"]["machine"]["clock-mhz"] * 1e6, usage.total)
