"""Sweeps and variants of papirts bench."""

import shutil
import xml.etree.ElementTree

import pytest

from ghc_support import needs_ghc
from support import BUILD, needs_simulator
from test_bench import bench, make, results


def test_control_characters_in_names_do_not_reach_the_terminal(tmp_path):
    result = bench(tmp_path, "--flags=-ao", "--repeats=1", "--variant=v\x1b", "--name=n\x1b", "true %v")
    assert "Best: v?" in result.stdout and "\x1b" not in result.stdout + result.stderr


@needs_ghc
@needs_simulator
@pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is not installed")
def test_a_sweep_of_the_nursery_finds_the_one_that_fits_the_cache(tmp_path):
    make()
    result = bench(tmp_path, "--flags=-a2 --papi-source=sim", "--sweep=-A=512k..2m", "--plot=sweep.svg",
                   f"{BUILD}/benchmarks/bin/interpreter 24")
    collections = [results(tmp_path)[f"{size}/interpreter.1.1.json"]["phases"]["gc"]["entries"]
                   for size in ("512k", "2m")]
    assert collections[0] > 3 * collections[1] and "Best: -A512k" in result.stdout
    texts = [text for text in xml.etree.ElementTree.parse(tmp_path / "sweep.svg").getroot().itertext() if text.strip()]
    assert {"L2, 1 MiB", "mutator", "GC", "interpreter: the best is -A512k"} <= set(texts)
    ticks = [text for text in texts if text[0].isdigit()]
    assert len(set(ticks)) == len(ticks) > 5


@needs_ghc
def test_a_flag_of_ghcs_has_no_best_value_for_another_runtime(tmp_path):
    make()
    text = bench(tmp_path, "--flags=-ao", "--repeats=1", "--sweep=-A=2m,1m", f"{BUILD}/benchmarks/bin/trees 1").stdout
    assert "GHC's -A has no effect" in text and "Best" not in text and text.index("1m") < text.index("2m")


@pytest.mark.parametrize("arguments, overrides", [
    ("+RTS -A1m -RTS", True), ("-A1m", False), ("+RTS -AL1m", False), ("+RTS -A%v", False), ("-- +RTS -A1m", False)])
def test_a_swept_flag_that_the_command_line_overrides_has_no_best_value(tmp_path, arguments, overrides):
    text = bench(tmp_path, "--flags=-ao", "--repeats=1", "--sweep=-A=2m,4m", f"true {arguments}").stdout
    assert ("-A1m on its command line overrides" in text) == overrides == ("Best" not in text)
