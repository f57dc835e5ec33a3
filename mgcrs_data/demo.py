"""The whole path, from raw files to a leaderboard, on the sample that ships with the package."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mgcrs_data import bench, corpus, formats, graph
from mgcrs_data.corpus import Dialogue
from mgcrs_data.dialogue import Conversation
from mgcrs_data.errors import DataError, MissingExtraError, WeightsUnavailableError
from mgcrs_data.models import load_model
from mgcrs_data.output import StrPath, require_new_folder

SAMPLE = Path(__file__).with_name("sample")

_LINES = (
    "你好！",
    "我想看周星驰的电影",
    "它是哪年上映的？",
    "这部看过了，换一部吧",
    "陶渊明是什么星座？",
    "谢谢，再见",
)
log = logging.getLogger(__name__)


class Demo(NamedTuple):
    results: list[bench.Result]
    board: Path
    conversation: Dialogue  # With the last model that ran.


def demo(output: StrPath, settings: Mapping[str, Any] | None = None) -> Demo:
    """Convert, check, build a graph and its KB-QA pairs, train, rank and chat. `settings` are onepass's."""
    require_new_folder(output)
    folder = Path(output)
    dialogues = corpus.split(formats.convert("mixedfs", [SAMPLE / "dialogues.jsonl"]), "60/10/30")
    facts = graph.build(SAMPLE / "triples.csv").graph
    report = corpus.validate(dialogues) + graph.validate(facts) + graph.validate_labels(dialogues, facts)
    if report.errors:
        raise DataError(f"the installed sample is damaged: {report.errors[0]}")
    dialogues.save(folder / "corpus.parquet")
    facts.save(folder / "graph.parquet")
    graph.qa(facts).save(folder / "pairs.parquet")
    train, dev, test = (corpus.Corpus.load(f"{folder / 'corpus.parquet'}@{name}") for name in corpus.SPLITS)
    pairs = corpus.Corpus.load(folder / "pairs.parquet")
    log.info(f"the sample: {len(dialogues)} dialogues, {len(facts)} triples, {len(pairs)} KB-QA pairs")

    def run(model: str, **options: Any) -> bench.Result:
        return bench.run(model, train=train, test=test, output=folder / "runs" / model, **options)

    results = [run("previous"), run("retrieval", graph=facts)]
    try:
        results.append(run("onepass", graph=facts, dev=dev, settings=settings))
    except (MissingExtraError, WeightsUnavailableError) as error:
        log.warning(f"only the baselines ran, because {error}")
    bench.write_board([folder / "runs"], folder / "board.html", "The model-written sample")
    chat = Conversation(load_model(folder / "runs" / results[-1].model))
    for line in _LINES:
        chat.say(line)
    return Demo(results, folder / "board.html", chat.dialogue)
