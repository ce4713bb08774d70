"""papirts doctor --verify on QEMU's emulated PMU, which really runs the loops, with right and wrong codes."""

import pytest

from pmu.guest import Case, run_cases

CASES = {
    "right": Case("verify instructions cycles l1d-misses"),
    "cycles-for-instructions": Case("WRONG_CODE=8:11 verify instructions"),
    "instructions-for-cycles": Case("WRONG_CODE=11:8 verify cycles"),
    "silence-for-instructions": Case("WRONG_CODE=8:3 verify instructions"),
}


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return run_cases(CASES, tmp_path_factory.mktemp("guest"))


def test_the_right_codes_pass_and_an_event_that_the_cpu_lacks_is_no_failure(guest):
    result = guest["right"]
    print(result.stdout)
    assert result.status == 0 and "4 right, 0 wrong, 2 with no counter, 0 not checked" in result.stdout


@pytest.mark.parametrize("case", [name for name in CASES if name != "right"])
def test_a_wrong_code_fails_through_both_sources(guest, case):
    result, event = guest[case], case.split("-for-")[1]
    assert result.status == 1, result.stdout + result.stderr
    assert result.stdout.endswith(f"\n  {event} through papi\n  {event} through perf\n")
