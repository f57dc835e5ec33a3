"""Generates three CSV sources that make a graph of KG-FS's size and shape (Table 3 of the paper).

    python -m benchmarks.graph_data DIR [SCALE]

A tenth of the facts are in two sources, dates in another spelling; some sources disagree; some
relations go by an alias; a few entries are Japanese, and a few comments English.
"""

import csv
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from mgcrs_data.graph.ontology import Ontology, Relation

# Thousands of entities and of triples.
TABLE_3 = {
    "star": (1, 12),
    "movie": (50, 392),
    "music": (26, 213),
    "tv_play": (18, 162),
    "tv_show": (1, 10),
    "cartoon": (6, 50),
    "attraction": (33, 236),
    "hotel": (1, 11),
    "restaurant": (8, 49),
    "food": (10, 20),
}
SOURCES = ("a.csv", "b.csv", "c.csv")
_HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
_PROSE = ("简介", "评论", "地址", "新闻", "门票")
Row = tuple[str, str, str, str]


class _Generator:
    def __init__(self, scale: float) -> None:
        self.random, self.ontology, self.scale = random.Random(0), Ontology.load(), scale
        self.names = {domain: self._names(round(size[0] * 1000 * scale)) for domain, size in TABLE_3.items()}
        self.words = [self._text(2, 5) for _ in range(5000)]

    def _text(self, shortest: int, longest: int) -> str:
        return "".join(self.random.choices(_HAN, k=self.random.randint(shortest, longest)))

    def _names(self, count: int) -> list[str]:
        return list(dict.fromkeys(self._text(3, 7) for _ in range(max(count, 2))))

    def _value(self, relation: Relation) -> str:
        draw = self.random.randint
        if relation.kind == "entity":
            return self.random.choice(self.names[relation.targets[0]])
        if relation.kind == "date":
            return f"{draw(1950, 2024)}-{draw(1, 12)}-{draw(1, 28)}"
        if relation.kind == "number":
            return f"{draw(int(relation.min or 0), int(min(relation.max or 300, 300)))}{relation.unit}"
        return self._text(8, 40) if relation.name in _PROSE else self.random.choice(self.words)

    def rows(self) -> Iterator[Row]:
        for domain in self.ontology.domains:
            relations = [relation for name in domain.relations if (relation := self.ontology.relation(name))]
            entities, triples = TABLE_3[domain.name]
            for name in self.names[domain.name]:
                count = int(triples / entities + self.random.random())
                chosen = self.random.sample(relations, count - count // 5)
                chosen += self.random.choices([r for r in relations if r.many], k=count // 5)
                for relation in chosen:
                    if (value := self._value(relation)) != name:
                        yield from self._claims((domain.name, name, relation.name, value), relation)

    def _claims(self, row: Row, relation: Relation) -> Iterator[Row]:
        domain, name, _, value = row
        yield row
        chance = self.random.random()
        if chance < 0.1:
            if relation.kind == "date":
                value = "{}年{:0>2}月{:0>2}日".format(*value.split("-"))
            yield domain, name, self.random.choice(relation.spellings), value
        elif chance < 0.11 and not relation.many:
            yield domain, name, relation.name, self._value(relation)
        elif chance > 0.99:
            japanese = (domain, f"となりの{str(chance)[-6:]}", relation.name, value)
            yield self.random.choice([japanese, (domain, name, "评论", f"Seen it {str(chance)[-6:]} times")])


def generate(folder: Path, scale: float = 1) -> list[Path]:
    paths, generator = [folder / name for name in SOURCES], _Generator(scale)
    with ExitStack() as stack:
        sinks = (stack.enter_context(path.open("w", encoding="utf-8", newline="")) for path in paths)
        writers = [csv.writer(sink, lineterminator="\n") for sink in sinks]
        for writer in writers:
            writer.writerow(["domain", "subject", "relation", "object"])
        for number, row in enumerate(generator.rows()):
            writers[number % len(writers)].writerow(row)
    return paths


if __name__ == "__main__":
    generate(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 1)
