import functools
import threading

import pytest

import temper

GEMM = temper.Problem("gemm", m=64, n=32, k=16, transposes="TN", type="f64")
BLUR = temper.Task("blur", {"width": 1920, "height": 1080})


def test_explain_answers_for_the_problem_and_device():
    device = temper.devices()[-1]
    answer = temper.explain(GEMM, device=device.id)
    assert answer["device"]["name"] == device.name
    assert answer["family"].startswith("gemm")
    assert answer["parameters"]
    asked = {"m": 64, "n": 32, "k": 16, "trans_a": "T", "type": "f64"}
    assert asked.items() <= answer["problem"].items()


@pytest.mark.parametrize("function", [temper.explain, lambda problem: temper.tune(problem, 1)])
def test_bad_problems_are_named(function):
    with pytest.raises(ValueError, match="'gemmm' is not a routine"):
        function(temper.Problem("gemmm", n=8))
    with pytest.raises(ValueError, match="'f33'"):
        function(temper.Problem("axpy", n=8, type="f33"))
    with pytest.raises(TypeError, match=r"'gemm' is not a temper\.Problem"):
        function("gemm")


@pytest.mark.parametrize(
    "function", [temper.explain, functools.partial(temper.tune, budget_seconds=1)]
)
def test_bad_devices_are_named(function):
    with pytest.raises(temper.Error, match="no device matches 'abacus'"):
        function(GEMM, device="abacus")
    with pytest.raises(TypeError, match="it must be a string"):
        function(GEMM, device=0)


def test_tune_stores_its_trials_while_other_threads_run():
    problem = temper.Problem("rotg")  # It has one config, so the search ends by itself.
    assert temper.explain(problem)["level"] == "estimate"
    summaries = []
    tuner = threading.Thread(target=lambda: summaries.append(temper.tune([problem], 3600)))
    tuner.start()
    turns = 0
    while tuner.is_alive():
        tuner.join(0.001)
        turns += 1
    assert turns > 3, "the GIL was held"
    assert summaries[0].trials > 0
    assert temper.explain(problem)["level"] == "device"


def test_the_database_ranks_times_and_leaves_out_failures(tmp_path):
    database = temper.Database(tmp_path)
    assert database.look_up(BLUR) == []
    database.store(BLUR, temper.Config({"tile": 8}), 2e-3)
    database.store(BLUR, temper.Config({"tile": 16}), 1e-3, method="wall clock")
    database.store_failure(BLUR, temper.Config({"tile": 64}), "wrong_answer")

    candidates = temper.Database(str(tmp_path)).look_up(BLUR)
    assert candidates[0] == temper.Candidate(temper.Config({"tile": 16}, "blur"), "device")
    assert {"tile": 64} not in [candidate.config.parameters for candidate in candidates]
    assert any("wrong" in file.read_text() for file in tmp_path.rglob("*.json*"))


def test_an_override_comes_first_until_it_is_cleared(tmp_path):
    database = temper.Database(tmp_path)
    database.set_override(temper.Task("blur"), temper.Config({"tile": 4}))
    (candidate,) = database.look_up(BLUR, top=1)
    assert (candidate.config.parameters, candidate.level) == ({"tile": 4}, "override")
    database.clear_overrides("blur")
    assert database.look_up(BLUR) == []


def test_bad_records_are_named(tmp_path):
    database = temper.Database(tmp_path)
    with pytest.raises(TypeError, match="it must be a mapping of names to integers"):
        database.store(BLUR, temper.Config({"tile": 1.5}), 1e-3)
    with pytest.raises(TypeError, match=r"is not a temper\.Config"):
        database.store(BLUR, {"tile": 8}, 1e-3)
    with pytest.raises(ValueError, match="failure is 'slow'"):
        database.store_failure(BLUR, temper.Config({"tile": 8}), "slow")


def test_a_warmed_problem_compiles_nothing(run_python, tmp_path):
    program = """
import os, pathlib, numpy as np, temper
def cached():
    return set(pathlib.Path(os.environ["TEMPER_CACHE_DIR"], "kernels").iterdir())
temper.warm([temper.Problem("scal", n=64), temper.Problem("axpy", n=64)])
before = cached()
x, y = temper.asarray(np.ones(64, "f")), temper.asarray(np.ones(64, "f"))
temper.scal(2, x)
temper.axpy(3, x, y)
print(y.tolist()[0], cached() == before)
"""
    assert run_python(program, TEMPER_CACHE_DIR=str(tmp_path)) == "7.0 True\n"
