"""The section that holds modelled cycles to measured user CPU time. Run alone, it serves to tune the model."""

import argparse
import json
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any, Callable, Iterator, Sequence

import clock_scores as scores
from clock_runs import Cachegrind, Modelled, Native, natively, under_cachegrind, under_the_model
from clock_workloads import HELD_OUT, TUNING, Workload, workloads
from harness import BUILD, SCRATCH, CannotRun, output_of, show

STALLS = ["frontend", "branch", "backend", "memory"]


def stored(kind: str, chosen: Sequence[Workload], reuse: bool,
           measure: Callable[[Sequence[Workload]], dict[str, Any]]) -> dict[str, Any]:
    """Figures that do not depend on the model are kept, so that tuning need not measure them again."""
    path = SCRATCH / f"clock-{kind}-figures.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    missing = [workload for workload in chosen if not reuse or workload.name not in known]
    if missing:
        known.update({name: asdict(figures) for name, figures in measure(missing).items()})
        path.write_text(json.dumps(known, indent=1))
    return {workload.name: known[workload.name] for workload in chosen}


def for_each(chosen: Sequence[Workload], jobs: int, measure: Callable[[Workload], Any]) -> dict[str, Any]:
    with ThreadPoolExecutor(jobs) as pool:
        return dict(zip([workload.name for workload in chosen], pool.map(measure, chosen)))


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def seconds(model: dict[str, Modelled]) -> scores.Figures:
    return {name: run.counts["cycles"] / run.hertz for name, run in model.items()}


def each_workload(native: dict[str, Native], model: dict[str, Modelled]) -> Iterator[str]:
    yield (f"  {'':<20}{'user ms':>8}{'kernel':>7}{'model ms':>9}{'error':>7}{'IPC':>6}"
           + "".join(f"{stall:>9}" for stall in STALLS) + f"{'GC, real':>10}{'model':>6}{'took':>8}")
    for name, modelled in seconds(model).items():
        real, run = native[name], model[name]
        cycles = run.counts["cycles"]
        collector = f"{real.gc_share:10.0%}{run.gc_share:6.0%}" if real.gc_share is not None else ""
        yield (f"  {name:<20}{real.user_seconds * 1000:8.1f}{real.kernel_share:7.0%}{modelled * 1000:9.1f}"
               f"{modelled / real.user_seconds - 1:+7.0%}{run.counts['instructions'] / cycles:6.2f}"
               + "".join(f"{(run.counts.get(f'stalls-{stall}') or 0) / cycles:9.0%}" for stall in STALLS)
               + f"{collector:<16}{run.cpu_seconds:6.1f} s")


def score(what: str, predicted: scores.Figures, measured: scores.Figures, scale: float) -> str:
    errors, pairs = scores.errors(predicted, measured, scale), len(scores.differing_pairs(measured))
    right = pairs - len(scores.wrong_directions(predicted, measured))
    return f"  {what:<44}{statistics.median(errors):7.1%}{scores.nine_in_ten(errors):13.1%}{right:6} of {pairs}"


def targets(native: dict[str, Native], model: dict[str, Modelled], theirs: dict[str, Cachegrind]) -> Iterator[str]:
    measured = {name: run.user_seconds for name, run in native.items()}
    errors = scores.errors(seconds(model), measured)
    yield f"  median error <= 12%: {verdict(statistics.median(errors) <= 0.12)}"
    yield f"  nine in ten <= 30%: {verdict(scores.nine_in_ten(errors) <= 0.3)}"
    wrong = scores.wrong_directions(seconds(model), measured)
    yield (f"  direction right 19 times in 20: {verdict(20 * len(wrong) <= len(scores.differing_pairs(measured)))}"
           + "".join(f"; {slow} is slower than {fast}" for slow, fast in wrong))
    gaps = [100 * abs(share - real) for name, run in model.items()
            if (share := run.gc_share) is not None and (real := native[name].gc_share) is not None]
    if gaps:
        yield (f"  the collector's share within 8 points: {verdict(max(gaps) <= 8)}; "
               f"{sum(gap <= 8 for gap in gaps)} of {len(gaps)} are, median {statistics.median(gaps):.1f}, "
               f"worst {max(gaps):.1f}")
    costs = [run.cpu_seconds / theirs[name].cpu_seconds for name, run in model.items()]
    slowdown = statistics.median(run.cpu_seconds / measured[name] for name, run in model.items())
    yield (f"  a run / Cachegrind <= 1.5: {verdict(statistics.median(costs) <= 1.5)}; median "
           f"{statistics.median(costs):.2f}, from {min(costs):.2f} to {max(costs):.2f}; {slowdown:.0f} times native")


def plot(half: str, measured: scores.Figures, panels: dict[str, scores.Figures]) -> str:
    times = [time * 1000 for figures in [measured, *panels.values()] for time in figures.values()]
    span = f"[{min(times) / 1.3}:{max(times) * 1.3}]"
    script = [f"set terminal pngcairo size {400 * len(panels)},430 font ',10' noenhanced",
              f"set output 'clock-{half}.png'", f"set multiplot layout 1,{len(panels)}", "set logscale xy",
              "set size square", f"set xrange {span}", f"set yrange {span}", "unset key",
              "set xlabel 'measured user time, ms'", "set ylabel 'predicted, ms'"]
    for title, predicted in panels.items():
        script += [f'set title "{title}"',
                   "plot x lc 'black', 1.3 * x dt 2 lc 'gray50', 0.7 * x dt 2 lc 'gray50', '-' pt 7 lc '#0072b2'",
                   *(f"{measured[name] * 1000} {predicted[name] * 1000}" for name in measured), "e"]
    (SCRATCH / "clock.gnuplot").write_text("\n".join(script) + "\n")
    output_of(["gnuplot", "clock.gnuplot"])
    return f"  plotted in {SCRATCH}/clock-{half}.png"


def one_half(half: str, chosen: Sequence[Workload], machines: Sequence[str], reuse: bool, jobs: int) -> Iterator[str]:
    """The targets are for the first machine, by its own clock: no factor is fitted."""
    native = {name: Native(**row) for name, row in stored("native", chosen, reuse, natively).items()}
    theirs = {name: Cachegrind(**row) for name, row in stored(
        "cachegrind", chosen, reuse, lambda missing: for_each(missing, jobs, under_cachegrind)).items()}
    measured = {name: run.user_seconds for name, run in native.items()}
    yield (f"  The {half} half: {len(chosen)} workloads. Load {os.getloadavg()[0]:.1f}; the median native run took "
           f"{statistics.median(run.median_over_least for run in native.values()):.2f} times the least.")
    models: dict[str, dict[str, Modelled]] = {}
    for machine in machines:
        models[machine] = for_each(chosen, jobs, lambda workload: under_the_model(workload, machine))
        yield f"  --papi-machine={machine}"
        yield from each_workload(native, models[machine])
    yield f"  {'':<44}{'median':>7}{'nine in ten':>13}{'direction':>12}"
    panels = {}
    for machine, model in models.items():
        predicted = panels[f"cycles, {os.path.basename(machine)}"] = seconds(model)
        scale = scores.best_scale(predicted, measured)
        yield score(f"{os.path.basename(machine)}, by its clock alone", predicted, measured, 1)
        yield score(f"{os.path.basename(machine)}, best scale ({scale:.2f})", predicted, measured, scale)
    rivals: dict[str, scores.Figures] = {
        "instructions": {name: run.counts["instructions"] for name, run in models[machines[0]].items()},
        "gungraun's formula": {name: scores.gungraun(run.counts) for name, run in theirs.items()},
        "Sightglass's formula": {name: scores.sightglass(run.counts) for name, run in theirs.items()},
    }
    for what, predicted in rivals.items():
        scale = scores.best_scale(predicted, measured)
        yield score(f"{what}, best scale", predicted, measured, scale)
        if what != "gungraun's formula":
            panels[f"{what}, best scale"] = {name: scale * figure for name, figure in predicted.items()}
    yield from targets(native, models[machines[0]], theirs)
    yield plot(half, measured, panels)


def clock() -> Iterator[str]:
    """Modelled cycles beside measured user CPU time"""
    # The user's own calibration is left as it is.
    machine = SCRATCH / "host"
    output_of([BUILD / "bin/papirts", "calibrate", f"--output={machine}"])
    everything = list(workloads())
    for half in HELD_OUT, TUNING:
        chosen = [workload for workload in everything if workload.half == half]
        yield from one_half(half, chosen, [str(machine), "generic"], reuse=False, jobs=1)


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores the timing model, with native times that are kept.")
    parser.add_argument("names", nargs="*", metavar="PROGRAM[/VARIANT]", help="only these workloads")
    parser.add_argument("--half", choices=[TUNING, HELD_OUT], default=TUNING)
    parser.add_argument("--machine", action="append", help="generic, host (the default) or a file's full path")
    parser.add_argument("--measure", action="store_true", help="measure the native times and Cachegrind again")
    parser.add_argument("--jobs", type=int, default=1, help="simulated runs side by side")
    options = parser.parse_args()
    SCRATCH.mkdir(parents=True, exist_ok=True)
    try:
        chosen = [workload for workload in workloads() if workload.half == options.half]
        for name in options.names:
            if not any(name in (workload.program, workload.name) for workload in chosen):
                parser.error(f"{name} is not in that half, which has {', '.join(each.name for each in chosen)}")
        if options.names:
            chosen = [workload for workload in chosen if {workload.program, workload.name} & set(options.names)]
        for line in one_half(options.half, chosen, options.machine or ["host"], not options.measure, options.jobs):
            show(line)
    except (CannotRun, FileNotFoundError) as reason:
        parser.exit(1, f"{reason}\n")


if __name__ == "__main__":
    main()
