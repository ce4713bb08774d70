"""When the monitor is killed, the program goes on at once, and no file is left half written."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import BUILD, needs_simulator, run

# It counts the times that it slept while it worked. The simulator waits for its reader in naps of 1 ms.
WORKER = r"""
#include <stdio.h>
#include <sys/resource.h>
int main(void) {
  struct rusage before, after;
  puts("ready");
  fflush(stdout);
  getchar();
  getrusage(RUSAGE_SELF, &before);
  for (volatile int step = 0; step < 3000000; step++)
    continue;
  getrusage(RUSAGE_SELF, &after);
  printf("%ld\n", after.ru_nvcsw - before.ru_nvcsw);
}
"""


def monitor_writing_to(folder):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "comm").read_text() == "papirts-monitor\n" and (process / "cwd").samefile(folder):
                return int(process.name)
        except OSError:
            continue
    raise AssertionError("there is no monitor")


def kill_the_monitor(folder, *flags):
    """Returns how often the program slept after that, and what papirts said."""
    run("cc", "-xc", "-", "-o", "worker", input=WORKER, cwd=folder)
    with subprocess.Popen([BUILD / "bin/papirts", "run", *flags, "./worker"], cwd=folder, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == "ready\n"
        os.kill(monitor_writing_to(folder), signal.SIGKILL)
        output, errors = process.communicate("\n", timeout=200)
    assert process.returncode == 0
    return int(output), errors


def test_no_temporary_file_is_left(tmp_path):
    _, errors = kill_the_monitor(tmp_path, "-ao", "--papi-trace=trace.json")
    assert os.listdir(tmp_path) == ["worker"] and "monitor" in errors


@needs_simulator
def test_a_simulated_program_does_not_wait_for_it(tmp_path):
    naps, errors = kill_the_monitor(tmp_path, "--papi-source=sim", "--papi-sample=instructions:1000")
    assert naps < 10000 and "monitor" in errors


@pytest.mark.parametrize("earlier", [False, True])
def test_a_file_system_without_unnamed_files_gets_whole_ones_too(tmp_path, earlier):
    refusing = r"""
        #include <errno.h>
        int linkat(void) { errno = ENOENT; return -1; }"""
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "refusing.so", input=refusing)
    folder = tmp_path / "out"
    folder.mkdir()
    if earlier:
        (folder / "report.json").write_text("earlier")
    run(BUILD / "bin/papirts", "run", "-ao", "--papi-json=report.json", "true", cwd=folder,
        env={"LD_PRELOAD": tmp_path / "refusing.so"})
    assert "page-faults" in run(BUILD / "bin/papirts", "report", folder / "report.json").stdout
    assert not list(folder.glob(".*"))
