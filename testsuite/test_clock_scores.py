"""The arithmetic by which make bench scores the timing model, on figures worked by hand."""

import runpy
from types import SimpleNamespace

from pytest import approx

from support import ROOT

scores = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks/overhead/clock_scores.py")))


def test_an_error_is_a_share_of_the_measured_time():
    assert scores.errors({"a": 30, "b": 9}, {"a": 10, "b": 10}) == approx([0.1, 2])
    assert scores.nine_in_ten(list(range(1, 21))) == 18
    assert scores.nine_in_ten(list(range(1, 12))) == 10


def test_the_best_scale_is_not_drawn_to_an_outlier():
    assert scores.best_scale({"a": 90, "b": 110, "c": 5000}, {"a": 1, "b": 1, "c": 1}) == approx(0.01)


def test_direction_is_judged_among_variants_that_differ_and_a_tie_is_wrong():
    measured = {"a/1": 100, "a/2": 105, "b/1": 100, "b/2": 200, "c/1": 100, "c/2": 300}
    predicted = {"a/1": 9, "a/2": 1, "b/1": 1000, "b/2": 1001, "c/1": 1, "c/2": 2}
    assert scores.differing_pairs(measured) == [("b/2", "b/1"), ("c/2", "c/1")]
    assert scores.wrong_directions(predicted, measured) == [("b/2", "b/1")]


def test_the_formulas_weigh_the_counts_of_cachegrind():
    counts = dict(Ir=1000, I1mr=2, ILmr=1, Dr=300, D1mr=20, DLmr=4, Dw=100, D1mw=8, DLmw=5, Bcm=6, Bim=1)
    assert scores.gungraun(counts) == 1370 + 5 * 20 + 35 * 10
    assert scores.sightglass(counts) == 1000 + 10 * 30 + 100 * 10 + 10 * 7
