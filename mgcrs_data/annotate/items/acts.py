"""One item for each utterance."""

import random
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from mgcrs_data.annotate.forms import display
from mgcrs_data.annotate.forms.wording import SLOTS
from mgcrs_data.annotate.items import key_of
from mgcrs_data.annotate.items.candidates import Lexicon, with_attributes
from mgcrs_data.annotate.items.prefill import Guess, guesses
from mgcrs_data.annotate.ledger_schema import Answer, Item, Language, Subject
from mgcrs_data.corpus import Act, Dialogue, ProfileEntry, Turn, draw
from mgcrs_data.corpus.identity import fingerprint
from mgcrs_data.errors import DataError

if TYPE_CHECKING:
    from mgcrs_data.graph import Graph
    from mgcrs_data.models import Model


class _Posed(NamedTuple):
    """A dialogue as the form may know it, and apart from it the gold answers of its turns."""

    dialogue: Dialogue
    in_corpus: bool
    gold: dict[int, Answer]


def act_items(
    dialogues: Sequence[Dialogue],
    language: Language,
    graph: Graph | None,
    model: Model | None,
    review: bool,
    gold: Sequence[Dialogue],
    gold_items: int,
    seed: int,
) -> list[Item]:
    """A dialogue's turns stay together. If the model can tell, its least certain dialogue comes first."""
    posed = _with_gold(dialogues, gold, gold_items, seed)
    visible = [one.dialogue for one in posed]
    lexicon = Lexicon(graph, visible)
    guessed = [[Guess(None, None)] * len(dialogue.turns) for dialogue in visible]
    if model:
        guessed = guesses(model, visible, lexicon.mentions)
    items, texts = [], []
    for (dialogue, in_corpus, answers), own in sorted(zip(posed, guessed, strict=True), key=_confidence):
        turns, identity = dialogue.turns, (dialogue.id, _text_of(dialogue))
        suggestions = [_suggestion(turn, guess, review) for turn, guess in zip(turns, own, strict=True)]
        for number, candidates in enumerate(lexicon.candidates(dialogue, suggestions)):
            if in_corpus or number in answers:
                item = Item(
                    key_of(identity, number),
                    display.utterance(turns[:number], turns[number], language),
                    (Subject(dialogue.id, number),) if in_corpus else (),
                    candidates,
                    suggestions[number],
                    review and bool(turns[number].acts),
                    answers.get(number),
                    follows=key_of(identity, number - 1) if number else "",
                )
                items.append(item)
                texts.append(turns[number].text)
    return with_attributes(items, texts)


def _confidence(guessed: tuple[_Posed, Sequence[Guess]]) -> float:
    return fmean([guess.confidence or 0.0 for guess in guessed[1]] or [0.0])


def _with_gold(
    dialogues: Sequence[Dialogue], gold: Sequence[Dialogue], wanted: int, seed: int
) -> list[_Posed]:
    """Gold dialogues lose their labels first, so that no candidate or suggestion can come from those."""
    answers: dict[bytes, dict[int, Answer]] = {_text_of(dialogue): {} for dialogue in gold}
    drawn = draw(gold, len(gold), seed)
    labelled = [(d, number) for d in drawn for number, turn in enumerate(d.turns) if turn.acts]
    if gold and not labelled:
        raise DataError("the gold corpus has no turn with acts")
    for dialogue, number in labelled[:wanted]:
        turn = dialogue.turns[number]
        answers[_text_of(dialogue)][number] = _answer(turn.acts, turn.profile_updates)
    posed, placed = [], set()
    for dialogue in dialogues:
        if gold and (text := _text_of(dialogue)) in answers:
            posed.append(_Posed(_unlabelled(dialogue), True, answers[text]))
            placed.add(text)
        else:
            posed.append(_Posed(dialogue, True, {}))
    chance = random.Random(seed)
    for dialogue in drawn:
        if answers[text := _text_of(dialogue)] and text not in placed:
            posed.insert(chance.randint(0, len(posed)), _Posed(_unlabelled(dialogue), False, answers[text]))
            placed.add(text)
    return posed


def _text_of(dialogue: Dialogue) -> bytes:
    return fingerprint(turn.text for turn in dialogue.turns) + b"%d" % len(dialogue.turns)


def _unlabelled(dialogue: Dialogue) -> Dialogue:
    return replace(dialogue, turns=tuple(Turn(turn.speaker, turn.text) for turn in dialogue.turns))


def _suggestion(turn: Turn, guess: Guess, review: bool) -> Answer | None:
    if review and turn.acts:
        return _answer(turn.acts, turn.profile_updates)
    return _answer([guess.act]) if guess.act else None


def _answer(acts: Iterable[Act], profile: tuple[ProfileEntry, ...] = ()) -> Answer:
    """As much of some acts as the form has room for."""
    plain = dict.fromkeys(Act(a.type, a.topic or None, a.attributes, provenance="annotated") for a in acts)
    return Answer(tuple(plain)[: len(SLOTS)], profile)
