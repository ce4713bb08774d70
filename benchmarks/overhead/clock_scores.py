"""How close a predictor comes to measured times. Both are given as a figure for each PROGRAM/VARIANT."""

import itertools
import math
import statistics

Figures = dict[str, float]


def errors(predicted: Figures, measured: Figures, scale: float = 1) -> list[float]:
    """Each as a share of the measured time, least first."""
    return sorted(abs(scale * predicted[name] / measured[name] - 1) for name in measured)


def nine_in_ten(ordered: list[float]) -> float:
    return ordered[math.ceil(0.9 * len(ordered)) - 1]


def best_scale(predicted: Figures, measured: Figures) -> float:
    """The factor with the least median error. That is least where two workloads err equally, one each way."""
    ratios = [predicted[name] / measured[name] for name in measured]
    candidates = [2 / (one + other) for one, other in itertools.combinations_with_replacement(ratios, 2)]
    return min(candidates, key=lambda scale: statistics.median(errors(predicted, measured, scale)))


def differing_pairs(measured: Figures) -> list[tuple[str, str]]:
    """Variants of one program whose times differ by over 10%, the slower first."""
    return [(slow, fast) for slow, fast in itertools.permutations(measured, 2)
            if slow.split("/")[0] == fast.split("/")[0] and measured[slow] > 1.1 * measured[fast]]


def wrong_directions(predicted: Figures, measured: Figures) -> list[tuple[str, str]]:
    """To be right, a predictor must show a difference of over 1%: a tie is not settled by start-up's few counts."""
    return [(slow, fast) for slow, fast in differing_pairs(measured) if predicted[slow] <= 1.01 * predicted[fast]]


def gungraun(counts: dict[str, int]) -> float:
    """Level 1 hits + 5 x last-level hits + 35 x accesses to memory, from Cachegrind's counts."""
    accesses = counts["Ir"] + counts["Dr"] + counts["Dw"]
    first, last = misses(counts)
    return accesses - first + 5 * (first - last) + 35 * last


def sightglass(counts: dict[str, int]) -> float:
    """Instructions + 10 x level 1 misses + 100 x last-level misses + 10 x mispredictions."""
    first, last = misses(counts)
    return counts["Ir"] + 10 * first + 100 * last + 10 * (counts["Bcm"] + counts["Bim"])


def misses(counts: dict[str, int]) -> tuple[int, int]:
    return counts["I1mr"] + counts["D1mr"] + counts["D1mw"], counts["ILmr"] + counts["DLmr"] + counts["DLmw"]
