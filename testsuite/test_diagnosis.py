"""papirts doctor and papirts list tell causes apart, and give the remedy."""

import errno
import re
import shutil
import sys

import pytest

from ghc_support import needs_ghc
from pmu_support import fake_pmu, need_papi, need_perf, program
from support import BUILD, SIMULATOR, compile_c, has_hardware_counters, measure, needs_simulator, run, without_hardware

PAPIRTS = BUILD / "bin" / "papirts"


def doctor(*launcher, env=None):
    """Each check's verdict and finding. GHC's check takes seconds, so by default there is no GHC."""
    text = run(*launcher, PAPIRTS, "doctor", env={"PAPIRTS_GHC": "/no/ghc"} | (env or {})).stdout
    assert max(map(len, text.splitlines())) <= 100
    rows = re.findall(r"^  (\w+) +(.*(?:\n {19}.*)*)", text, re.MULTILINE)
    return {name: " ".join(finding.split()) for name, finding in rows} | {"end": text.splitlines()[-1]}


@without_hardware
@needs_simulator
def test_no_pmu():
    need_perf()
    found = doctor()
    assert "no PMU" in found["perf"] and "virtual PMU enabled" in found["perf"]
    assert found["os"].startswith("works") and found["sim"].startswith("works") and "simulated" in found["end"]


def test_a_machine_with_everything(tmp_path):
    found = doctor(env=fake_pmu(tmp_path))
    assert found["perf"].startswith("works all hardware events") and "measured" in found["end"]


@needs_simulator
@pytest.mark.parametrize("fault, finding, end", [
    ({"missing": "most"}, "but not l1d-accesses", "are unavailable"),
    ({"zero": "most"}, "count nothing: l1d-accesses", "are unavailable"),
    ({"zero": "all"}, "software events only", "are unavailable"),
    ({"zero": "c5"}, "count nothing: branch-misses", "cache misses are measured, but not branch mispredictions"),
])
def test_a_virtual_pmu_that_does_not_count_everything(tmp_path, fault, finding, end):
    found = doctor(env=fake_pmu(tmp_path, **fault) | {"PATH": tmp_path})
    assert found["perf"].startswith("limited") and finding in found["perf"]
    assert found["end"].endswith(f"{end}; --papi-source=sim simulates them.")


def test_an_event_of_one_core_type_is_tried_on_that_type(tmp_path):
    assert doctor(env=fake_pmu(tmp_path, "adl", hybrid=True) | {"PATH": tmp_path})["perf"].startswith("works")


@needs_simulator
def test_a_run_on_a_partial_pmu_names_the_simulator_for_what_it_models(tmp_path):
    environment = fake_pmu(tmp_path, missing="most")
    events = measure(program("pages"), "-a1 -a+PAPI_RES_STL", env=environment)[0]["events"]
    assert events["instructions"]["status"] != "simulated"
    assert "--papi-source=sim" in events["l1d-misses"]["reason"]
    assert "--papi-source=sim" not in events["PAPI_RES_STL"]["reason"]
    assert "--papi-source=sim" in run(PAPIRTS, "list", "l1d-misses", env=environment).stdout


def test_perf_event_paranoid(tmp_path):
    environment = fake_pmu(tmp_path, errno=errno.EACCES)
    (tmp_path / "machine/proc/sys/kernel").mkdir(parents=True)
    (tmp_path / "machine/proc/sys/kernel/perf_event_paranoid").write_text("3\n")
    found = doctor(env=environment)
    assert "perf_event_paranoid is 3" in found["perf"] and "sysctl kernel.perf_event_paranoid=2" in found["perf"]


def test_a_containers_seccomp_profile():
    found = doctor(compile_c("without_perf.c", library=False))
    assert found["perf"].startswith("fails a seccomp profile") and "--cap-add" in found["perf"]


def test_a_cpu_that_papi_does_not_know(tmp_path):
    need_papi()
    found = doctor(env=fake_pmu(tmp_path, "amd64_fam1ah_zen5") | {"LIBPFM_FORCE_PMU": "none"})
    assert "does not know this CPU" in found["papi"] and "newer PAPI" in found["papi"]
    assert found["perf"].startswith("works")


@needs_simulator
def test_a_missing_valgrind_and_a_missing_ghc(tmp_path):
    (tmp_path / SIMULATOR.name).symlink_to(SIMULATOR)
    (tmp_path / "ghc").symlink_to(SIMULATOR.parent / "ghc")
    found = doctor(env={"PAPIRTS_LIBEXEC": tmp_path})
    assert found["sim"].startswith("fails") and "install valgrind" in found["sim"]
    assert found["ghc"].startswith("fails") and "Install GHC" in found["ghc"]


@needs_simulator
def test_sampling_is_tried_on_an_event_of_the_kernel_and_one_of_the_cpu(tmp_path):
    need_perf()
    found = doctor(env={"PAPIRTS": f"--papi-json={tmp_path}/report.json"})["sample"]
    if has_hardware_counters():  # a virtual PMU may count an event and not sample it
        assert re.fullmatch(r"\w+ cpu-time-ns \(measured\); instructions \((measured|unavailable: .+)\)", found)
    else:
        assert found == "works cpu-time-ns (measured); instructions (simulated)"
    assert not (tmp_path / "report.json").exists()


@needs_simulator
def test_without_perf_only_the_simulator_samples():
    found = doctor(compile_c("without_perf.c", library=False))["sample"]
    assert found.startswith("limited cpu-time-ns (unavailable: a seccomp") and "instructions (simulated)" in found


def test_a_missing_monitor_and_a_missing_preloaded_library(tmp_path):
    need_perf()
    found = doctor(env={"PAPIRTS_LIBEXEC": tmp_path})
    assert found["sample"].startswith("fails") and "papirts-monitor" in found["sample"].replace(" ", "")
    assert found["run"].startswith("fails") and "libpapirts-preload.so" in found["run"].replace(" ", "")


def test_the_runtimes_on_the_path_are_tried(tmp_path):
    assert doctor(env={"PATH": tmp_path})["run"] == "works unmodified programs are counted"
    (tmp_path / "python3").symlink_to(sys.executable)
    assert doctor(env={"PATH": tmp_path})["run"].endswith("split for python3")
    (tmp_path / "ruby").symlink_to(shutil.which("true"))
    assert re.match("limited .*python3; totals only for ruby", doctor(env={"PATH": tmp_path})["run"])


@needs_ghc
def test_the_ghc_toolchain_is_tried():
    assert doctor(env={"PAPIRTS_GHC": ""})["ghc"].startswith("works GHC")


@pytest.mark.parametrize("script, reason", [
    ("#!/bin/sh\nexit 3\n", "it exited with status 3"), ("#!/bin/sh\nkill -9 $$\n", "it was killed by signal 9"),
    ("#!/no/such/shell\n", "No such file")])
def test_a_check_that_fails_without_a_word_still_has_a_reason(tmp_path, script, reason):
    (tmp_path / "ghc").mkdir()
    (tmp_path / "ghc/check.sh").write_text(script)
    (tmp_path / "ghc/check.sh").chmod(0o755)
    assert re.match(f"fails .*{reason}", doctor(env={"PAPIRTS_LIBEXEC": tmp_path})["ghc"])


def test_a_runtime_that_is_installed_and_fails_is_named(tmp_path):
    (tmp_path / "ruby").symlink_to(shutil.which("false"))
    assert re.match("limited .*; ruby fails", doctor(env={"PATH": tmp_path})["run"])


def test_a_tmpdir_that_is_missing_is_a_finding(tmp_path):
    found = doctor(env={"TMPDIR": tmp_path / "missing", "PATH": tmp_path})
    assert found["run"].startswith("works") and ("set TMPDIR" in found["sim"] or not SIMULATOR.exists())


@needs_ghc
def test_a_tmpdir_that_forbids_executing_is_named(tmp_path):
    with_noexec = "unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o noexec tmpfs "$0" && exec "$@"', tmp_path
    if run(*with_noexec, "true", status=None).returncode != 0:
        pytest.skip("a private mount cannot be made here")
    finding = doctor(*with_noexec, env={"PAPIRTS_GHC": "", "TMPDIR": tmp_path})["ghc"]
    assert finding.startswith("fails") and "set TMPDIR to a folder without noexec" in finding


def test_the_version_names_the_parts_that_the_build_made():
    lines = run(PAPIRTS, "--version").stdout.splitlines()
    parts = dict(line.split(": ", 1) for line in lines[1:])
    assert re.fullmatch(r"papirts [\d.]+", lines[0]) and {"ghc", "python"} <= set(parts["Hosts"].split(", "))
    assert ("boehm" in parts["Hosts"]) == (BUILD / "lib/libpapirts-boehm.so").exists()
    assert parts["PAPI"] == ("built" if b"libpapi.so" in PAPIRTS.read_bytes() else "not built")
    assert parts["Simulator"] == ("built" if SIMULATOR.exists() else "not built")


def test_the_list_shows_only_what_opens_and_passes_the_filter(tmp_path):
    need_papi()
    everything = run(PAPIRTS, "list", "BRANCH", env=fake_pmu(tmp_path)).stdout
    assert re.search(r"branch-misses +papi +mispredicted", everything) and "l1d-misses" not in everything
    assert "PAPI_BR_INS" in everything and "BR_MISP_RETIRED:ALL_BRANCHES" in everything
    fewer = run(PAPIRTS, "list", "BRANCH", env=fake_pmu(tmp_path, missing="c5")).stdout
    assert "BR_MISP_RETIRED:ALL_BRANCHES" not in fewer


@pytest.mark.parametrize("fault", [{}, {"missing": "all"}])
@pytest.mark.parametrize("name", ["perf::CS", "perf::PERF_COUNT_SW_CGROUP_SWITCHES"])
def test_the_list_and_a_run_agree_on_an_event_of_the_kernels_domain(tmp_path, fault, name):
    need_papi()
    environment = fake_pmu(tmp_path, **fault)
    del environment["LIBPFM_FORCE_PMU"]  # which would hide the kernel's events
    known = run(program("mirror"), "+RTS", f"-a+{name}", env=environment, status=None).returncode == 0
    others = known and measure(program("mirror"), "-a+cpu-migrations -a+perf::FAULTS", env=environment)[0]["events"]
    if not known or any(event["status"] == "unavailable" for event in others.values()):
        pytest.skip("PAPI does not know this CPU or event, or the kernel's domain is closed")
    listed = " ".join(run(PAPIRTS, "list", name, env=environment).stdout.split())
    assert (f"{name} papi" in listed) == ("needs --papi-domain=user+kernel" in listed) == (not fault)
    plain, in_kernel = (measure(program("mirror"), f"-a+{name} --papi-domain={domain}", env=environment)[0]["events"]
                        for domain in ("user", "user+kernel"))
    assert "user domain" in plain[name]["reason"]
    assert (in_kernel[name]["status"] == "unavailable") == bool(fault)


def test_the_flag_gives_the_same_list_as_the_command():
    assert run(program("mirror"), "+RTS", "--papi-list=fault").stdout == run(PAPIRTS, "list", "fault").stdout
    assert "No event here" in run(PAPIRTS, "list", "no such words").stdout


@pytest.mark.parametrize("arguments, message", [
    (["docter"], "did you mean doctor?"), (["list", "--hlep"], "did you mean --help?"),
    (["list", "a", "b"], "one TEXT"), (["version"], "did you mean --version?"),
    (["run", "--childern", "true"], "did you mean --children?"), (["-v"], "no such command; see"),
    (["bench", "--only=one", "true"], "are for a --suite"),
])
def test_bad_usage_exits_2_with_the_cause(arguments, message):
    assert message in run(PAPIRTS, *arguments, status=2).stderr
