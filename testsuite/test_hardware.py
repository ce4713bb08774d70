"""Choosing and grouping hardware events, on the fake PMU."""

import pytest

from pmu_support import fake_pmu, need_papi, program
from support import compile_c, count, measure, needs_simulator, run

PRESETS = "-a1 -a2 -a3 -ab -as -ae -at"
KNOWN_TO_LIBPFM = ["skl", "icx", "spr", "amd64_fam17h_zen1", "amd64_fam17h_zen2",
                   "amd64_fam19h_zen3", "amd64_fam19h_zen4"]
RAW = "4"  # PERF_TYPE_RAW


def opened(log):
    return [tuple(line.split()) for line in log.read_text().splitlines()]


@pytest.mark.parametrize("cpu", KNOWN_TO_LIBPFM)
def test_the_raw_codes_are_libpfms_codes_for_the_names_reported(tmp_path, cpu):
    need_papi()
    encoder = compile_c("encode_event.c", "-lpfm", library=False)
    checked = 0
    report, _ = measure(program("mirror"), PRESETS + " --papi-source=perf", env=fake_pmu(tmp_path, cpu))
    for name, event in report["events"].items():
        if not event.get("native", "x").isupper():
            continue
        log = tmp_path / name
        environment = fake_pmu(tmp_path, cpu, log=log)
        measure(program("mirror"), f"-a+{name} --papi-source=perf", env=environment)
        theirs = run(encoder, *event["native"].split(" + "), env={"LIBPFM_FORCE_PMU": cpu}, status=None)
        if theirs.returncode != 0:
            pytest.skip(f"this libpfm does not know {cpu}")
        assert {config for kind, config, _ in opened(log) if kind == RAW} == set(theirs.stdout.split()), name
        checked += 1
    assert checked >= 10


@pytest.mark.parametrize("cpu", KNOWN_TO_LIBPFM + ["amd64_fam1ah_zen5", "amd64_fam1ah_zen6"])
def test_every_preset_is_counted_on_every_family(tmp_path, cpu):
    report, _ = measure(program("pages"), PRESETS, env=fake_pmu(tmp_path, cpu))
    assert len(report["events"]) == 15
    for name, event in report["events"].items():
        parts = event["native"].count(" + ") + 1
        assert count(report, "gc", name) == pytest.approx(6600 * parts, abs=10), name
    in_slots = {name for name, event in report["events"].items() if event["unit"] == "slots"}
    assert in_slots == {"icx": {"stalls-frontend"}, "spr": {"stalls-frontend"}}.get(
        cpu, {"stalls-frontend", "stalls-backend"} if cpu[-1] in "456" else set())


def test_branch_misses_on_intel_are_not_papis_conditional_ones(tmp_path):
    need_papi()
    report, _ = measure(program("pages"), "-ab", env=fake_pmu(tmp_path))
    assert report["events"]["branch-misses"]["source"] == "papi"
    assert report["events"]["branch-misses"]["native"] == "BR_MISP_RETIRED:ALL_BRANCHES"


@pytest.mark.parametrize("cpu", ["skl", "icx", "spr"])
def test_papis_branch_misses_by_name_are_the_conditional_ones(tmp_path, cpu):
    need_papi()
    environment = fake_pmu(tmp_path, cpu, log=tmp_path / "log")
    measure(program("pages"), "-a+PAPI_BR_MSP --papi-source=perf", env=environment)
    name = "BR_MISP_RETIRED:" + ("CONDITIONAL" if cpu == "skl" else "COND")
    theirs = run(compile_c("encode_event.c", "-lpfm", library=False), name, env={"LIBPFM_FORCE_PMU": cpu}, status=None)
    if theirs.returncode != 0:
        pytest.skip(f"this libpfm does not know {cpu}")
    assert opened(tmp_path / "log")[-1][:2] == (RAW, theirs.stdout.strip())


@needs_simulator
def test_simulated_presets_keep_papis_meaning():
    report, _ = measure(program("pages"), "-ab -a+PAPI_BR_MSP -a+PAPI_L3_TCM --papi-source=sim")
    every, indirect, conditional = (count(report, "total", name)
                                    for name in ("branch-misses", "indirect-branch-misses", "PAPI_BR_MSP"))
    assert indirect > 0 and conditional == every - indirect
    assert report["events"]["PAPI_L3_TCM"]["reason"].endswith("is llc-misses")


@pytest.mark.parametrize("cpu, preset, nearest", [
    ("amd64_fam19h_zen3", "PAPI_BR_MSP", "branch-misses"), ("skl", "PAPI_L2_DCM", "l2-misses"),
    ("icx", "PAPI_STL_ICY", "stalls-frontend"), ("amd64_fam19h_zen4", "PAPI_RES_STL", "stalls-backend"),
    ("unknown", "PAPI_L1_DCM", "l1d-misses"), ("amd64_fam19h_zen3", "PAPI_L3_TCM", "llc-misses"),
    ("skl", "PAPI_TLB_DM", "dtlb-misses"),
])
def test_a_preset_is_not_counted_as_an_event_that_means_something_else(tmp_path, cpu, preset, nearest):
    report, _ = measure(program("pages"), f"-a+{preset} -a+{nearest} --papi-source=perf", env=fake_pmu(tmp_path, cpu))
    assert count(report, "gc", nearest) > 0 and count(report, "gc", preset) is None
    assert f"defines is {nearest}" in report["events"][preset]["reason"]


def test_a_preset_that_papi_itself_counts_loosely_has_a_caveat(tmp_path):
    need_papi()
    report, _ = measure(program("pages"), "-a+PAPI_BR_MSP", env=fake_pmu(tmp_path, "amd64_fam19h_zen3"))
    assert "not only conditional" in report["events"]["PAPI_BR_MSP"]["caveat"]


def test_perf_takes_over_where_papi_does_not_know_the_cpu(tmp_path):
    environment = fake_pmu(tmp_path, "amd64_fam1ah_zen5") | {"LIBPFM_FORCE_PMU": "none"}
    report, _ = measure(program("pages"), "-a1", env=environment)
    assert {event["source"] for event in report["events"].values()} == {"perf"}
    assert count(report, "gc", "l1d-misses") == pytest.approx(6600, abs=5)


def test_the_generic_event_is_the_last_resort_and_says_what_it_counts(tmp_path):
    report, result = measure(program("pages"), "-s -a1 --papi-source=perf", env=fake_pmu(tmp_path, missing="151"))
    assert report["events"]["l1d-misses"]["native"] == "L1-dcache-load-misses"
    assert "L1-dcache-load-misses (loads only)" in " ".join(result.stderr.split())


@pytest.mark.parametrize("flag, name", [("-a+r1c2", "r1c2"), ("-a#0x1c2", "#1c2")])
def test_a_raw_code_reaches_the_kernel(tmp_path, flag, name):
    report, _ = measure(program("pages"), f"{flag} --papi-source=perf", env=fake_pmu(tmp_path, log=tmp_path / "log"))
    assert opened(tmp_path / "log")[-1] == (RAW, "1c2", "1")
    assert count(report, "gc", name) == pytest.approx(6600, abs=5)


def test_events_that_do_not_fit_go_to_perf_with_each_ratio_in_one_group(tmp_path):
    environment = fake_pmu(tmp_path, counters=3)
    run("strace", "-o", tmp_path / "calls", "-ye", "read", "-E", f"LD_PRELOAD={environment.pop('LD_PRELOAD')}",
        program("mirror"), "+RTS", "-a1", "-a2", "--papi-json=/dev/null", env=environment)
    # A group of n reads as 3 + n words: cycles and instructions; loads, stores and L1 misses; the two of L2.
    calls = (tmp_path / "calls").read_text().splitlines()
    sizes = [int(line.split()[-1]) // 8 - 3 for line in calls if "[perf_event]" in line]
    assert sizes[-3:] == [2, 3, 2]


def test_papi_by_name_counts_what_fits_and_says_what_does_not(tmp_path):
    need_papi()
    report, _ = measure(program("pages"), "-a1 -a2 --papi-source=papi", env=fake_pmu(tmp_path, counters=4))
    assert count(report, "gc", "l1d-misses") == pytest.approx(6600, abs=5)
    assert "does not fit" in report["events"]["l2-misses"]["reason"]


@pytest.mark.parametrize("source", ["papi", "perf"])
def test_an_event_that_stays_at_zero_is_flagged_and_not_shown(tmp_path, source):
    if source == "papi":
        need_papi()
    report, result = measure(program("pages"), f"-s -ab --papi-source={source}",
                             env=fake_pmu(tmp_path, zero="c5"))
    assert "stayed at 0 while instructions retired" in report["events"]["branch-misses"]["reason"]
    assert count(report, "gc", "branch-misses") is None and "misprediction rate" not in result.stderr


@pytest.mark.parametrize("source", ["papi", "perf"])
@pytest.mark.parametrize("domain", ["user", "user+kernel"])
def test_the_report_states_the_domain_that_the_kernel_was_given(tmp_path, source, domain):
    if source == "papi":
        need_papi()
    report, _ = measure(program("pages"), f"-a+l1d-misses --papi-source={source} --papi-domain={domain}",
                        env=fake_pmu(tmp_path, log=tmp_path / "log"))
    kernel_excluded = opened(tmp_path / "log")[-1][2] == "1"
    assert report["events"]["l1d-misses"]["domain"] == ("user" if kernel_excluded else "user+kernel")
    assert kernel_excluded or domain == "user+kernel"


def test_a_hybrid_cpu_sums_both_core_types_or_gives_the_coverage(tmp_path):
    report, _ = measure(program("two_cores"), "-ab -as", env=fake_pmu(tmp_path, "adl", hybrid=True))
    for name in "instructions", "branch-misses", "indirect-branch-misses":
        assert count(report, "gc", name) == pytest.approx(4000, rel=0.02)
    only_big_cores = report["events"]["stalls-backend"]
    assert only_big_cores["status"] == "partial" and "one core type" in only_big_cores["reason"]
    assert 0 < only_big_cores["coverage"] < 1
    assert count(report, "gc", "stalls-backend") == pytest.approx(3000, abs=10)


def test_a_silent_zero_inside_a_sum_is_flagged(tmp_path):
    report, result = measure(program("pages"), "-s -a1", env=fake_pmu(tmp_path, zero="82d0"))
    assert report["events"]["l1d-accesses"]["status"] == "partial" and "miss rate" not in result.stderr


def test_a_caveat_of_the_second_core_type_is_reported(tmp_path):
    report, _ = measure(program("two_cores"), "-a1", env=fake_pmu(tmp_path, "adl", hybrid=True))
    assert report["events"]["l1d-misses"]["caveat"] == "on cpu_atom, loads only"


@pytest.mark.parametrize("cpu, is_a_bound", [("grr", True), ("skl", False), ("unknown", False)])
def test_misses_of_loads_among_all_accesses_are_not_called_the_miss_rate(tmp_path, cpu, is_a_bound):
    _, result = measure(program("pages"), "-s -a1 --papi-source=perf", env=fake_pmu(tmp_path, cpu))
    assert "miss rate" in result.stderr and ("miss rate, at least" in result.stderr) == is_a_bound


def test_a_group_for_the_other_core_type_leaves_the_watchdog_its_counter(tmp_path):
    report, _ = measure(program("two_cores"), "-a3", env=fake_pmu(tmp_path, "adl", hybrid=True, counters=4, free=3))
    for name in report["events"]:
        assert count(report, "gc", name) == pytest.approx(4000, abs=10), name


def test_an_event_that_is_starved_on_one_core_type_is_not_estimated_from_the_other(tmp_path):
    report, _ = measure(program("two_cores"), "-a3", env=fake_pmu(tmp_path, "adl", hybrid=True, free=1))
    event = report["events"]["llc-misses"]
    assert event["status"] == "partial" and "one core type" in event["reason"]
    assert count(report, "gc", "llc-misses") == pytest.approx(3000, abs=10)


# From Intel's perfmon files: l1d-misses, l2-misses, indirect-branch-misses, stalls-backend and dtlb-misses.
CRESTMONT, SKYMONT = "40d1 124 ebc5 74 e08 e49", "40d1 124 ebc5 2a4 e08 e49"
DARKMONT = "40d1 4124 4224 50c5 2a4 e08 e49"
LION_COVE, COUGAR_COVE = "451 2124 2224 80c5 2a4 e12 e13", "451 2124 2224 50c5 2a4 e12 e13"


@pytest.mark.parametrize("cpu, codes", [
    ("grr", {RAW: CRESTMONT}), ("cwf", {RAW: DARKMONT}),
    ("adl", {"101": "8d1 124 ebc5 74 e08 e49"}), ("mtl", {"101": CRESTMONT}),
    ("lnl", {"100": LION_COVE, "101": SKYMONT}), ("arl", {"100": LION_COVE, "101": SKYMONT}),
    ("ptl", {"100": COUGAR_COVE, "101": DARKMONT}), ("nvl", {"100": COUGAR_COVE, "101": "2a4"}),
])
def test_each_type_of_core_gets_its_own_codes(tmp_path, cpu, codes):
    flags = "-a+l1d-misses -a+l2-misses -a+indirect-branch-misses -a+stalls-backend -a+dtlb-misses --papi-source=perf"
    measure(program("mirror"), flags, env=fake_pmu(tmp_path, cpu, hybrid=RAW not in codes, log=tmp_path / "log"))
    for pmu, expected in codes.items():
        assert {config for kind, config, _ in opened(tmp_path / "log") if kind == pmu} == set(expected.split())


@pytest.mark.parametrize("cpu", KNOWN_TO_LIBPFM)
def test_no_preset_stands_for_an_event_on_a_listed_cpu(tmp_path, cpu):
    need_papi()
    for flag in PRESETS.split():
        report, _ = measure(program("mirror"), flag, env=fake_pmu(tmp_path, cpu))
        natives = {event.get("native", "") for event in report["events"].values()}
        assert {native for native in natives if "PAPI_" in native} <= {"PAPI_TOT_CYC", "PAPI_TOT_INS"}


def test_a_preset_that_stands_in_on_an_unlisted_cpu_shows_its_definition(tmp_path):
    need_papi()
    table = tmp_path / "presets.csv"  # accesses less reads, as PAPI 7.2 has for Cortex-A76
    table.write_text("CPU,hsw\nPRESET,PAPI_L2_DCA,DERIVED_SUB,L2_RQSTS:REFERENCES,L2_RQSTS:ALL_DEMAND_DATA_RD\n")
    environment = fake_pmu(tmp_path, "hsw") | {"PAPI_CSV_EVENT_FILE": table}
    report, _ = measure(program("pages"), "-a+l2-accesses --papi-source=papi", env=environment)
    definition = "L2_RQSTS:REFERENCES - L2_RQSTS:ALL_DEMAND_DATA_RD"
    assert report["events"]["l2-accesses"]["caveat"].endswith(definition)


def test_a_program_with_another_version_of_papi_is_counted_through_perf(tmp_path):
    need_papi()
    library = compile_c("another_papi.c", "-shared", "-fPIC", library=False)
    linked = program("pages", "-Wl,--no-as-needed", library)
    report, _ = measure(linked, "-a1", env=fake_pmu(tmp_path))
    assert report["events"]["l1d-misses"]["source"] == "perf"
    assert count(report, "gc", "l1d-misses") == pytest.approx(6600, abs=5)
    refused = run(linked, "+RTS", "-a1", "--papi-source=papi", env=fake_pmu(tmp_path), status=2)
    assert "a PAPI of its own" in refused.stderr
