"""How many runs papirts bench makes when it is not told."""

import os
import statistics

import pytest

from bench_support import SIMULATED, bench, build_c, make_suite, results
from run_support import PAPIRTS
from support import count, needs_simulator, run

# Its run number n, the warm-up being the first, does WORK rounds of a loop.
COUNTING = """
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
int main(void) {
  struct stat log;
  int file = open("log", O_WRONLY | O_APPEND | O_CREAT, 0600);
  if (write(file, "x", 1) != 1 || fstat(file, &log) != 0)
    return 1;
  long n = log.st_size;
  for (volatile long rounds = WORK; rounds > 0; rounds--)
    continue;
}"""


def instructions(folder):
    return [count(report, "total", "instructions") for report in results(folder).values()]


def bench_work(folder, work, *options):
    build_c(folder / "p", COUNTING, f"-DWORK={work}")
    return bench(folder, SIMULATED, *options, "./p").stderr


@needs_simulator
def test_runs_that_tie_stop_early_and_the_cold_one_is_not_among_them(tmp_path):
    bench_work(tmp_path, "n == 1 ? 9000000 : 1000000")
    counts = instructions(tmp_path)
    assert len(counts) == 3 and max(counts) - min(counts) < 100
    assert not any("deterministic" in report["bench"] for report in results(tmp_path).values())


@needs_simulator
def test_two_runs_that_tie_are_not_enough(tmp_path):
    assert "the budget ended after 5 runs" in bench_work(tmp_path, "n <= 3 ? 1000000 : 2000000", "--budget=0")


@needs_simulator
@pytest.mark.parametrize("event", ["instructions", "cycles"])
def test_runs_go_on_until_the_interval_is_narrow(event, tmp_path):
    build_c(tmp_path / "p", COUNTING, "-DWORK=1000000 + n % 2 * 10600")
    assert "budget" not in bench(tmp_path, f"--flags=-a+{event} --papi-source=sim", "--budget=1000", "./p").stderr
    counts = [count(report, "total", event) for report in results(tmp_path).values()]
    students_t = {6: 2.571, 7: 2.447, 8: 2.365, 9: 2.306}[len(counts)]
    assert students_t * statistics.stdev(counts) / len(counts) ** 0.5 <= 0.005 * statistics.mean(counts)


@needs_simulator
def test_runs_do_not_share_the_second_that_seeds_them(tmp_path):
    bench(tmp_path, SIMULATED, "--repeats=3", "--warm-up=0", "--prepare=date +%s >>seconds", "true")
    seconds = (tmp_path / "seconds").read_text().split()
    assert seconds[0] != seconds[2]


@needs_simulator
def test_a_tie_of_a_program_with_threads_is_not_trusted(tmp_path):
    build_c(tmp_path / "p", """#include <pthread.h>
        static void *idle(void *unused) { return unused; }
        int main(void) { pthread_t other; pthread_create(&other, 0, idle, 0); return pthread_join(other, 0); }""",
            "-pthread")
    bench(tmp_path, SIMULATED, "--budget=0", "./p")
    assert len(results(tmp_path)) == 5


@needs_simulator
def test_nor_is_that_of_a_program_whose_suite_says_that_it_varies(tmp_path):
    make_suite(tmp_path, p='echo "$@"')
    (tmp_path / "suite/p/benchmark").write_text("fast = 1 2\ndeterministic = no\n")
    bench(tmp_path, SIMULATED, "--budget=0", "--suite=suite")
    assert len(results(tmp_path)) == 5


@pytest.mark.parametrize("event", ["context-switches", "page-faults"])
def test_tiny_counts_do_not_run_to_the_budget(tmp_path, event):
    assert "budget" not in bench(tmp_path, f"--flags=-a+{event}", "true").stderr
    assert len(results(tmp_path)) == 5


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="this needs two CPUs")
def test_jobs_with_one_cpu_and_with_two_are_not_judged(tmp_path):
    cpus = sorted(os.sched_getaffinity(0))
    for name, usable in ("one", f"{cpus[0]}"), ("two", f"{cpus[0]},{cpus[1]}"):
        run("taskset", "-c", usable, PAPIRTS, "bench", "--flags=-ao", "--repeats=2", f"--output={name}", "true",
            cwd=tmp_path)
    result = run(PAPIRTS, "compare", "one", "two", "--fail-above=total:page-faults=900%", cwd=tmp_path, status=2)
    assert "usable CPUs (1 and 2" in result.stderr
