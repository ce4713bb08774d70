"""papirts run gives the program each signal once, stays out of its loader, and can always be ended."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from run_support import PAPIRTS, launch
from support import compile_c

PYTHON = "/usr/bin/python3"
LAST = signal.SIGRTMAX - 2

NAME_SIGNALS = f"""
import os, signal, sys
awaited = {{signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGRTMIN, {LAST}}}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
if sys.argv[1:]:
    os.setpgid(0, 0)
print("ready", flush=True)
while True:
    print(int(signal.sigwait(awaited)), flush=True)
"""


def await_that(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.fixture
def start():
    started = []

    def start_launcher(*words, **options):
        started.append(subprocess.Popen([PAPIRTS, "run", "-ao", *words], start_new_session=True, text=True,
                                        stdout=subprocess.PIPE, **options))
        assert started[-1].stdout.readline() == "ready\n"
        return started[-1]
    yield start_launcher
    for launcher in started:
        launcher.kill()
        launcher.communicate()


def signals_until_now(launcher):
    """The launcher and the program both take the lowest signal first, so one that is passed on comes before LAST."""
    launcher.send_signal(LAST)
    return [int(line) for line in iter(launcher.stdout.readline, f"{LAST}\n")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGRTMIN])
def test_a_signal_to_the_group_arrives_once_and_so_does_the_next_to_the_launcher(start, number):
    """The launcher is stopped until the program has had its own, so that a second one cannot merge with that."""
    launcher = start(PYTHON, "-c", NAME_SIGNALS)
    launcher.send_signal(signal.SIGSTOP)
    os.waitpid(launcher.pid, os.WUNTRACED)
    os.killpg(launcher.pid, number)
    assert int(launcher.stdout.readline()) == number
    launcher.send_signal(signal.SIGCONT)
    assert signals_until_now(launcher) == []
    launcher.send_signal(number)
    assert signals_until_now(launcher) == [number]


def test_a_program_that_has_left_the_group_still_gets_its_signals(start):
    launcher = start(PYTHON, "-c", NAME_SIGNALS, "leave")
    os.killpg(launcher.pid, signal.SIGTERM)
    assert signals_until_now(launcher) == [signal.SIGTERM]


def test_signals_pass_after_the_group_was_stopped_and_the_launcher_alone_continued(start):
    launcher = start(PYTHON, "-c", NAME_SIGNALS)
    os.killpg(launcher.pid, signal.SIGSTOP)
    os.waitpid(launcher.pid, os.WUNTRACED)
    launcher.send_signal(signal.SIGCONT)
    launcher.send_signal(signal.SIGUSR1)
    assert signals_until_now(launcher) == [signal.SIGUSR1]


def test_no_other_process_answers_to_the_launchers_name(start):
    launcher = start(PYTHON, "-c", NAME_SIGNALS)

    def named_so():
        for path in Path("/proc").glob("[0-9]*"):
            try:
                if os.getpgid(int(path.name)) == launcher.pid and any(
                        b"papirts" in (path / file).read_bytes() for file in ("comm", "cmdline")):
                    yield int(path.name)
            except OSError:
                continue
    await_that(lambda: list(named_so()) == [launcher.pid])


@pytest.mark.parametrize("plugin_exists", [True, False])
def test_starting_a_thread_neither_waits_for_the_loader_nor_wipes_its_error(plugin_exists):
    plugin = compile_c("loader_user.c", "-DPLUGIN", "-shared", "-fPIC", library=False) if plugin_exists else "/missing"
    output = launch("-ao", compile_c("loader_user.c", "-ldl", library=False), plugin, timeout=60)[1].stdout
    assert output.startswith("loaded, no error" if plugin_exists else "not loaded, /missing")


@pytest.fixture
def full_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    pipe = os.open(tmp_path / "pipe", os.O_RDWR | os.O_NONBLOCK)
    os.write(pipe, bytes(1 << 20))  # as much as it takes
    yield "pipe"
    os.close(pipe)


@pytest.mark.parametrize("flags, then", [("--papi-trace=pipe --papi-json=r.json", "sleep"),
                                         ("--papi-trace=pipe --papi-json=r.json", "exit"),
                                         ("--papi-json=pipe", "exit")])
def test_sigterm_ends_the_launcher_although_a_reader_has_stalled(tmp_path, start, full_pipe, flags, then):
    command = ["sh", "-c", "echo ready; echo $$"] if then == "exit" else [
        PYTHON, "-c", "import time; print('ready', flush=True); time.sleep(600)"]
    launcher = start(*flags.split(), *command, cwd=tmp_path)
    if then == "exit":
        program = Path("/proc", launcher.stdout.readline().strip())
        await_that(lambda: not program.exists())
    launcher.terminate()
    assert launcher.wait(100) == -signal.SIGTERM
    if "r.json" in flags:
        assert json.loads((tmp_path / "r.json").read_text())["total"]["counts"]["page-faults"] > 0
