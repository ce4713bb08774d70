"""A report says what really ran, held to what readelf, ldd, the kernel and the test itself know."""

import os
import platform
import re
import shutil

import pytest

from ghc_support import needs_ghc, work
from run_support import launch
from support import compile_c, measure, needs_simulator, run

SOURCES = ["-ao", pytest.param("-a+instructions --papi-source=sim", marks=needs_simulator)]


def build_id(path):
    return "build-id:" + re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)[1]


def delegating():
    return compile_c("delegating.c")


def compile_loop(folder, steps, *options):
    (folder / "p.c").write_text(f"int main(void) {{ for (volatile int i = 0; i < {steps}; i++) {{}} }}")
    run("cc", folder / "p.c", "-o", folder / "p", *options)
    return folder / "p"


@pytest.mark.parametrize("flags", SOURCES)
def test_the_executable_is_found_behind_wrappers(flags, tmp_path):
    program = compile_loop(tmp_path, 10, "-Wl,--build-id")
    facts = launch(flags, "env", "sh", "-c", f"exec {program}")[0]["run"]
    assert facts["executable"] == {"path": str(program), "id": build_id(program)}
    libraries = set(re.findall(r"(/\S+) \(0x", run("ldd", program).stdout))
    assert libraries <= {library["path"] for library in facts["libraries"]}
    assert all(library["id"] == build_id(library["path"]) for library in facts["libraries"])
    assert {other["path"] for other in facts["other-executables"]} == {
        os.path.realpath(shutil.which(name)) for name in ("env", "sh")}


@pytest.mark.parametrize("options", [["-Wl,--build-id=none"], ["-static"]])
def test_a_rebuilt_program_has_another_identity_and_each_run_its_own(options, tmp_path):
    first, again, rebuilt = (launch("-ao", compile_loop(tmp_path, steps, *options))[0]["run"] for steps in (1, 1, 2))
    assert first["executable"] == again["executable"] != rebuilt["executable"]
    assert len({first["id"], again["id"], rebuilt["id"]}) == 3


def test_a_wrapper_is_not_taken_for_the_static_program_that_it_became(tmp_path):
    facts = launch("-ao", "sh", "-c", f"exec {compile_loop(tmp_path, 1, '-static')}")[0]["run"]
    assert "executable" not in facts and "libraries" not in facts


def test_the_cpus_are_those_that_the_process_could_use():
    cpus = os.sched_getaffinity(0)
    assert launch("-ao", "true")[0]["run"]["cpus"] == len(cpus)
    assert launch("-ao", "taskset", "-c", min(cpus), "true")[0]["run"]["cpus"] == 1


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the features are those of x86")
def test_a_feature_that_libc_is_told_to_ignore_is_not_listed():
    def features(**env):
        return set(launch("-ao", "true", env=env)[0]["run"]["cpu-features"].split())
    assert features() - features(GLIBC_TUNABLES="glibc.cpu.hwcaps=-SSE4_2") == {"SSE4_2"}


@needs_simulator
def test_a_simulated_report_has_its_model_all_threads_and_no_time():
    report, _ = measure(delegating(), "-a+instructions --papi-source=sim", "threads")
    assert report["run"]["threads"] == 4 and report["simulation"]["model"] >= 1
    assert not {"wall-time-ns", "peak-memory-bytes"} & report["run"].keys()


def test_threads_that_never_called_papirts_are_noticed_and_the_last_setting_holds():
    assert measure(delegating(), "-ao", "itself")[0]["run"]["threads"] == 1
    facts = measure(delegating(), "-ao", "threads")[0]["run"]
    assert facts["threads"] > 1 and facts["settings"] == {"way": "threads"}


def test_time_and_memory_cover_what_the_program_is_known_to_take():
    facts = launch("-ao", "dd", "if=/dev/zero", "of=/dev/null", "bs=64M", "count=1")[0]["run"]
    assert 64 << 20 < facts["peak-memory-bytes"] < 80 << 20
    assert launch("-ao", "sleep", "0.1")[0]["run"]["wall-time-ns"] > 1e8


@pytest.mark.parametrize("flags", SOURCES)
@pytest.mark.parametrize("way", ["itself", "waited-child", "unwaited-child", "ignored-child"])
def test_work_in_a_child_makes_the_counts_of_a_linked_program_partial(flags, way):
    report, _ = measure(delegating(), flags, way)
    codes = {event.get("reason-code") for event in report["events"].values()}
    assert codes == {None if way == "itself" else "children-not-counted"}
    if way.endswith("waited-child"):
        assert report["run"]["children-cpu-time-ns"] >= 50e6


@needs_ghc
def test_ghc_tells_its_settings_wherever_they_came_from():
    settings = measure(work(), "-ao -A2m", env={"GHCRTS": "-A8m -G3 -F1.5"})[0]["run"]["settings"]
    assert [settings[flag] for flag in ("-A", "-G", "-F", "-N")] == [str(2 << 20), "3", "1.500", "1"]
