"""The script that a researcher would write: NLTK's BLEU, plain F1 and Dist. No ROUGE and no intervals."""

import json
import re
import sys
import unicodedata
from collections import Counter
from pathlib import Path

from nltk.translate.bleu_score import corpus_bleu

TOKEN = re.compile(r"[^\W_\u4e00-\u9fff]+|\S")


def read(path: str) -> list[list[str]]:
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    return [TOKEN.findall(unicodedata.normalize("NFKC", line).lower()) for line in lines]


def f1(output: list[str], reference: list[str]) -> float:
    shared = sum((Counter(output) & Counter(reference)).values())
    return 2 * shared / (len(output) + len(reference)) if shared else 0.0


def dist(outputs: list[list[str]], order: int) -> float:
    grams = [gram for tokens in outputs for gram in zip(*(tokens[n:] for n in range(order)), strict=False)]
    return len(set(grams)) / len(grams)


if __name__ == "__main__":
    outputs, references = read(sys.argv[1]), read(sys.argv[2])
    bleu1, bleu2 = corpus_bleu([[tokens] for tokens in references], outputs, [(1.0,), (0.5, 0.5)])
    mean_f1 = sum(map(f1, outputs, references, strict=True)) / len(outputs)
    scores = {"f1": mean_f1, "bleu1": bleu1, "bleu2": bleu2}
    print(json.dumps(scores | {"dist1": dist(outputs, 1), "dist2": dist(outputs, 2)}))
