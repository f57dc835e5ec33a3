import pytest
from builders import dialogue
from msgspec.structs import replace

from mgcrs_data import bench
from mgcrs_data.bench.signature import describe
from mgcrs_data.corpus import Act, Corpus, Item, Turn, split
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert
from mgcrs_data.graph import Graph, GraphRow, dialogue_source, qa

OTHER = dialogue("o", "别的", Turn("bot", "语料", items=(Item("x", "别的片"),)), corpus="other")


def graph_from(*dialogues):
    sources = tuple(map(dialogue_source, dialogues))
    return Graph.from_rows([GraphRow("movie", "电影1号", "导演", "某导演", sources)])


def ids(material):
    return {sample.example.dialogue for sample in material.samples("response")}


def test_the_model_gets_the_drawn_dialogues_and_the_draws_are_nested(run, spy):
    few, more, other = run("a", shots=3), run("b", shots=8), run("c", "spies:Spy", shots=3, seed=1)
    assert more.data.drawn[:3] == few.data.drawn != other.data.drawn
    assert ids(spy.training.train) == set(other.data.drawn)
    assert few.signature == other.signature != more.signature


def test_more_shots_than_dialogues_is_an_error(run):
    with pytest.raises(DataError, match="13 shots from 12"):
        run(shots=13)


def test_zero_shot_gives_the_model_nothing_of_the_test_corpus(run, spy, corpus, caplog):
    train = corpus.select("train")
    translated = Corpus.from_dialogues([dialogue("en", "hi", "hello", language="en"), OTHER])
    result = run(model="spies:Spy", shots=0, dev=corpus.select("dev"), pretrain=[train, translated])
    assert (len(spy.training.train), len(spy.training.dev)) == (0, 0)
    assert [ids(material) for material in spy.training.pretrain] == [{"o"}]
    assert "12 dialogues of the corpus@train are the test corpus's own" in caplog.text
    assert "train:none|shots:0" in result.signature
    assert run("plain", train=None, shots=0).signature == result.signature


@pytest.mark.parametrize("role", ["--train", "--dev", "--pretrain"])
def test_a_test_dialogue_among_the_others_is_refused_however_it_is_spaced(
    mgcrs, data, corpus, spy, tmp_path, role
):
    leaked = next(iter(corpus.select("test")))
    disguised = dialogue("new-id", *(" ".join(turn.text) for turn in leaked.turns), corpus="other")
    Corpus.from_dialogues([OTHER, disguised]).save(tmp_path / "leak.parquet")
    given = {"--train": f"{data}@train", "--test": f"{data}@test", role: tmp_path / "leak.parquet"}
    options = [word for pair in given.items() for word in pair]
    message = mgcrs(
        "bench", "run", "--model", "spies:Spy", *options, "--shots", 1, "-o", tmp_path / "r", status=1
    ).stderr
    assert "new-id has the text of the test dialogue d16" in message
    assert spy.training is None


@pytest.mark.parametrize("role", ["train", "test"])
def test_a_corpus_with_errors_is_refused(run, role):
    with pytest.raises(DataError, match="repeated-id"):
        run(**{role: Corpus.from_dialogues([dialogue("a", "一", "二"), dialogue("a", "三", "四")])})


def test_the_signature_follows_content_and_labels_and_not_order_or_split(run, corpus):
    test = list(corpus.select("test"))
    usual = run()
    shuffled = run("a", test=Corpus.from_dialogues(replace(one, split=None) for one in reversed(test)))
    assert (shuffled.signature, shuffled.tasks) == (usual.signature, usual.tasks)
    for name, change in {"text": {"text": "改了"}, "label": {"acts": (Act("task"),)}}.items():
        changed = replace(test[0], turns=(replace(test[0].turns[0], **change), *test[0].turns[1:]))
        assert run(name, test=Corpus.from_dialogues([changed, *test[1:]])).signature != usual.signature


@pytest.mark.parametrize("background", [False, True])
def test_background_knowledge_is_seen_only_when_the_signature_says_so(run, spy, background):
    result = run(model="spies:Spy", background=background)
    seen = [*spy.asked, *(sample.example for sample in spy.training.train.samples("dap"))]
    assert {bool(example.background) for example in seen} == {background}
    assert ("background:yes" in result.signature) == background


def test_items_are_ranked_from_the_catalogues_of_all_the_runs_corpora(run, spy):
    run(model="spies:Spy", pretrain=[Corpus.from_dialogues([OTHER])])
    assert [item.id for item in spy.created_with.catalogue] == ["m0", "m1", "m2", "m3", "m4", "x"]


def test_a_triple_known_only_from_test_dialogues_makes_an_oracle_run(run, spy, corpus):
    trained, tested = (next(iter(corpus.select(split))) for split in ("train", "test"))
    fair = run("fair", "spies:Spy", graph=graph_from(trained, tested))
    assert spy.created_with.graph.facts("电影1号")[0].object == "某导演"
    assert (fair.oracle, "kg:none" in fair.signature) == (False, False)
    assert run("oracle", "linear", graph=graph_from(tested)).oracle
    assert not run("unread", "previous", graph=graph_from(tested)).oracle
    for name, source in {"trained": trained, "tested": tested}.items():
        pairs = qa(graph_from(source))
        assert run(name, "spies:Spy", pretrain=[pairs]).oracle == (source is tested)


def test_a_test_sets_hash_stays_the_same_so_that_stored_runs_stay_verifiable():
    assert describe("", [dialogue("a", "你好", Turn("bot", "好", acts=(Act("qa"),)))]).hash == "c5f8646f80de"


def test_pre_training_is_no_way_round_the_number_of_shots(run, spy, corpus, caplog):
    train = corpus.select("train")
    renamed = Corpus.from_dialogues([OTHER, *(replace(one, corpus="renamed") for one in train)])
    result = run(model="spies:Spy", shots=3, pretrain=[train, corpus.select("dev"), renamed])
    assert [ids(material) for material in spy.training.pretrain] == [{"o"}]
    assert [data.dialogues for data in result.data.pretrain] == [1]
    assert "--shots 3: 12 dialogues of the corpus@train" in caplog.text


@pytest.mark.parametrize(
    ("model", "shots", "uses_graph", "uses_pretraining"),
    [("previous", 3, False, False), ("linear", 3, True, False), ("retrieval", 0, True, True)],
)
def test_a_result_names_only_what_the_model_read(
    run, corpus, caplog, model, shots, uses_graph, uses_pretraining
):
    graph = graph_from(next(iter(corpus.select("train"))))
    result = run(model=model, shots=shots, graph=graph, pretrain=[Corpus.from_dialogues([OTHER]), qa(graph)])
    assert (result.signature != run("plain", model, shots=shots).signature) == uses_graph
    assert [data.corpora for data in result.data.pretrain] == [("other",)] * uses_pretraining
    assert ("did not use the graph" in caplog.text) != uses_graph


def test_under_text_history_neither_training_nor_test_examples_have_earlier_labels(run, spy, tmp_path):
    gold = run("gold", "spies:Spy", tasks="all")
    spy.asked.clear()
    result = run(model="spies:Spy", tasks="all", history="text")
    seen = [*spy.asked, *(sample.example for sample in spy.training.train.samples("dap", "nlg"))]
    assert all(turn == Turn(turn.speaker, turn.text) for example in seen for turn in example.history)
    assert (result.signature, spy.created_with.history) == (gold.signature.replace("gold", "text"), "text")
    assert result.tasks == gold.tasks  # It answers alike, and the slices go by the gold labels.
    assert {answer.sample.example for answer in bench.read_answers(tmp_path / "run")} == set(spy.asked)


def test_a_translation_of_a_test_dialogue_is_refused(run, shared):
    zh, en = (convert("durecdial", [shared / "durecdial2" / f"{name}_dev.txt"]) for name in ("zh", "en"))
    with pytest.raises(DataError, match=r"holds 183 of the test dialogues.* is a translation of"):
        run(train=en, test=split(zh, "60/10/30").select("test"))
