import json

import pytest


def test_each_difference_has_an_interval_and_a_p_value(mgcrs, scored):
    worse, better = scored("worse", wrong=30), scored("better", wrong=3)
    printed = json.loads(mgcrs("bench", "compare", worse, better, "--json").stdout)
    f1, dist = (printed["tasks"]["nlg"]["metrics"][name] for name in ("f1", "dist1"))
    assert (f1["first"], f1["second"], f1["difference"]) == pytest.approx((0.5, 0.95, 0.45))
    assert 0 < f1["low"] < 0.45 < f1["high"]
    assert f1["p"] < 0.01
    assert (dist["low"], dist["p"], printed["comparable"]) == (None, None, True)
    assert "+0.4500" in mgcrs("bench", "compare", worse, better).stdout


def test_a_difference_in_one_dialogue_is_not_significant(mgcrs, scored):
    printed = json.loads(mgcrs("bench", "compare", scored("a"), scored("b", wrong=3), "--json").stdout)
    assert printed["tasks"]["nlg"]["metrics"]["f1"]["p"] > 0.3


def test_runs_under_other_conditions_compare_with_a_warning(mgcrs, scored):
    done = mgcrs("bench", "compare", scored("a", shots=0), scored("b"), "--json")
    assert json.loads(done.stdout)["comparable"] is False
    assert "shots 0 against unknown" in done.stderr


def test_runs_of_another_test_set_protocol_or_task_do_not_compare(mgcrs, scored, run, corpus, tmp_path):
    first = scored("first")
    run("test", test=corpus.select("dev"))
    run("protocol", protocol="unimind-durecdial")
    run("no task", tasks="dap")
    for other in ("test", "protocol", "no task"):
        assert f"have {other}" in mgcrs("bench", "compare", first, tmp_path / other, status=1).stderr
