"""What to call groups and curves, so that no two are called the same."""

from collections import defaultdict
from collections.abc import Sequence

from mgcrs_data.bench.board.model import Group

_SHOTS = {
    "0": "zero-shot",
    "1": "1 shot",
    "all": "all training data",
    "unknown": "training data not declared",
}


def titles_of(groups: Sequence[Group], shots: bool = True) -> list[str]:
    """Each group's setting in words. Groups with the same words also get the details in which they differ."""
    titles = [_words(group, shots) for group in groups]
    for details in zip(*map(_details, groups), strict=True):
        seen = defaultdict(set)
        for title, detail in zip(titles, details, strict=True):
            seen[title].add(detail)
        titles = [
            f"{title} · {detail}" if detail and len(seen[title]) > 1 else title
            for title, detail in zip(titles, details, strict=True)
        ]
    return titles


def _words(group: Group, shots: bool) -> str:
    signature, data = group.entries[0].signature, group.result.data
    languages = "+".join(sorted(set(filter(None, group.test.column("language"))))) if group.test else ""
    parts = [
        "+".join(data.test.corpora) + (languages and f" ({languages})"),
        shots and _SHOTS.get(signature.shots, f"{signature.shots} shots"),
        data.train and data.train.corpora != data.test.corpora and f"from {'+'.join(data.train.corpora)}",
        f"{signature.history} history",
        signature.kg != "none" and ("offered a graph" if signature.earlier_rules else "with a graph"),
        signature.background == "yes" and "with background",
        signature.pipeline == "yes" and "pipeline",
        signature.protocol != "standard" and signature.protocol,
        group.oracle and "oracle",
        signature.earlier_rules and "earlier rules",
    ]
    return " · ".join(str(part) for part in parts if part)


def _details(group: Group) -> list[str]:
    """Names before hashes, which tell a reader less."""
    signature, data = group.entries[0].signature, group.result.data
    return [
        f"test {data.test.name}",
        f"train {data.train.name}" if data.train else "",
        f"test {signature.test}",
        f"train {signature.train}",
        f"graph {signature.kg}",
        f"scorer {signature.v}",
    ]
