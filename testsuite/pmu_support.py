"""Running programs over the fake PMU, on which every hardware event counts page faults."""

import os
import platform

import pytest

from support import BUILD, compile_c, run

INTEL = "GenuineIntel", 6
CPUS = {
    "skl": (*INTEL, 0x5E), "icx": (*INTEL, 0x6A), "spr": (*INTEL, 0x8F), "adl": (*INTEL, 0x97),
    "amd64_fam17h_zen2": ("AuthenticAMD", 0x17, 0x31), "amd64_fam19h_zen3": ("AuthenticAMD", 0x19, 0x01),
    "amd64_fam19h_zen4": ("AuthenticAMD", 0x19, 0x11), "amd64_fam1ah_zen5": ("AuthenticAMD", 0x1A, 0x02),
    "hsw": (*INTEL, 0x3C), "mtl": (*INTEL, 0xAA), "lnl": (*INTEL, 0xBD), "arl": (*INTEL, 0xC6), "ptl": (*INTEL, 0xCC),
    "grr": (*INTEL, 0xB6), "cwf": (*INTEL, 0xDD), "nvl": ("GenuineIntel", 18, 0x01),
    "amd64_fam17h_zen1": ("AuthenticAMD", 0x17, 0x01), "amd64_fam1ah_zen6": ("AuthenticAMD", 0x1A, 0x50),
    "unknown": ("SomeoneElse", 1, 1),
}


def program(name, *options):
    return compile_c(name + ".c", *options)


def preload():
    return compile_c("fake_pmu.c", "-shared", "-fPIC", "-ldl", library=False)


def need_perf():
    if run(program("mirror"), "+RTS", "-a+page-faults", "--papi-source=perf", status=None).returncode != 0:
        pytest.skip("this kernel does not allow perf_event_open")


def need_papi():
    if "PAPIRTS_PAPI_SONAME" not in (BUILD / "generated/built.h").read_text():
        pytest.skip("built with GhcRtsWithPapi = NO")


def fake_pmu(folder, cpu="skl", hybrid=False, **settings):
    """The environment for a machine with this CPU. `settings` are FAKE_PMU_ variables."""
    if platform.machine() != "x86_64":
        pytest.skip("the fake PMU stands in for x86-64 CPUs")
    need_perf()
    root = folder / "machine"
    devices = root / "sys/bus/event_source/devices"
    devices.mkdir(parents=True, exist_ok=True)
    (root / "proc").mkdir(exist_ok=True)
    vendor, family, model = CPUS[cpu]
    (root / "proc/cpuinfo").write_text(
        f"processor\t: 0\nvendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: {model}\nmodel name\t: {cpu}\n")
    environment = {"LD_PRELOAD": preload(), "FAKE_PMU_ROOT": root, "LIBPFM_FORCE_PMU": cpu}
    if hybrid:
        cpus = sorted(os.sched_getaffinity(0))
        if len(cpus) < 2:
            pytest.skip("two core types need two CPUs")
        for index, name in enumerate(["cpu_core", "cpu_atom"]):
            (devices / name).mkdir(exist_ok=True)
            (devices / name / "type").write_text(f"{100 + index}\n")
            (devices / name / "cpus").write_text(f"{cpus[index]}\n")
            environment[f"FAKE_PMU_CPU{index}"] = cpus[index]
    return environment | {f"FAKE_PMU_{name.upper()}": value for name, value in settings.items()}
