from mgcrs_data.corpus import TYPES
from mgcrs_data.demo import SAMPLE, demo
from mgcrs_data.formats import convert
from mgcrs_data.models.neural import backbones


def test_the_sample_is_what_the_docs_say():
    dialogues = list(convert("mixedfs", [SAMPLE / "dialogues.jsonl"]))
    assert len(dialogues) == 40
    assert min(len(d.turns) for d in dialogues) >= 14
    assert {act.type for d in dialogues for turn in d.turns for act in turn.acts} == set(TYPES)
    assert all(any(turn.profile_updates for turn in d.turns) for d in dialogues)


def test_the_demo_trains_on_the_sample(tmp_path, tiny_bert):
    results, board, _ = demo(tmp_path / "demo", {"backbone": tiny_bert, "encoder": tiny_bert, "epochs": 1})
    assert [result.model for result in results] == ["previous", "retrieval", "onepass"]
    assert results[1].signature == results[2].signature
    assert not any(result.data.unused for result in results)
    assert "onepass" in board.read_text(encoding="utf-8")


def test_without_weights_the_command_says_so_and_ranks_the_baselines(tmp_path, mgcrs, monkeypatch):
    monkeypatch.setitem(backbones._BERTS, "zh", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mgcrs-demo").mkdir()
    result = mgcrs("demo")
    assert "only the baselines ran, because cannot load the backbone" in result.stderr
    assert "bot> 《功夫》的上映时间是2004" in result.stdout
    assert "nlg f1" in result.stdout
    assert result.stdout.strip().endswith(str(tmp_path / "mgcrs-demo-2" / "board.html"))
    assert "already exists" in mgcrs("demo", "-o", "mgcrs-demo-2", status=2).stderr
