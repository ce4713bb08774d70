"""What the scenes of loops.c must be charged, on an emulated PMU and on a physical one."""

from support import count

# Multiples of the unit, by phase; a number is a kind of collection.
SCENES = {
    "one-thread": {"init": 1, "mutator": 9, "sync": 2, "gc": 10, 0: 3, 1: 7, "concurrent-gc": 6, "exit": 8},
    "two-threads": {"init": 1, "mutator": 9, "sync": 2, "gc": 10, 0: 3, 1: 7, "concurrent-gc": 6, "exit": 8},
    "early-thread": {"mutator": 5, "gc": 2, 0: 2, "sync": 0, "concurrent-gc": 0},
    "lasting-thread": {"mutator": 3, "concurrent-gc": 5, "gc": 0},
    "many-collections": {"mutator": 2000, "gc": 1000},
}
BEFORE_INIT = {"early-thread": 3}  # loops that only the simulator sees
THREADS = {"one-thread": 1, "two-threads": 2, "early-thread": 2, "lasting-thread": 2, "many-collections": 1}

TOLERANCE = 0.0001
# User instructions, with `instructions` and `cycles` counted.
PER_SWITCH = 800
PER_START_OR_END = 5000  # of papirts, or of a thread
OUTSIDE_THE_LOOPS = 50_000  # all those starts and ends together, and what a scene prints


def account(report, name):
    return report["phases"]["gc"]["kinds"][str(name)] if isinstance(name, int) else report["phases"][name]


def assert_charged(report, scene, unit, event="instructions", status="exact"):
    """Each account has its loops, to within the tolerance and the cost of entering it."""
    assert report["events"][event]["status"] == status, report["events"][event]
    assert report["total"]["threads"] == THREADS[scene]
    for name, units in SCENES[scene].items():
        if (name, status) == ("init", "simulated"):  # the simulator also sees all that comes before main
            continue
        known, counted = units * unit, account(report, name)["counts"][event]
        # A worker's part in a collection is a switch, but not an entry.
        workers = scene == "two-threads" and name in ("gc", 1)
        overhead = PER_SWITCH * (account(report, name)["entries"] + workers)
        overhead += PER_START_OR_END if name in ("init", "mutator", "exit") else 0
        assert known * (1 - TOLERANCE) <= counted <= known * (1 + TOLERANCE) + overhead, (name, known, counted)
    assert_total(report, scene, unit, event, status == "simulated")


def assert_total(report, scene, unit, event, is_simulated):
    """The total has each loop once. Where the length of init is not known, that phase is left out on both sides."""
    knows_init = "init" in SCENES[scene] and not is_simulated
    known = unit * sum(SCENES[scene].get(phase, 0) for phase in report["phases"] if knows_init or phase != "init")
    known += unit * BEFORE_INIT.get(scene, 0) if is_simulated else 0
    counted = count(report, "total", event) - (0 if knows_init else count(report, "init", event))
    overhead = OUTSIDE_THE_LOOPS + PER_SWITCH * sum(phase["entries"] for phase in report["phases"].values())
    assert known * (1 - TOLERANCE) <= counted <= known * (1 + TOLERANCE) + overhead, ("total", known, counted)


def assert_near(report, scene, unit, event, tolerance):
    for name, units in SCENES[scene].items():
        counted = account(report, name)["counts"][event]
        assert abs(counted - units * unit) <= tolerance * units * unit, (event, name, counted)
