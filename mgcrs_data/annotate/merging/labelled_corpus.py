"""Writing settled answers into the corpora that were pushed."""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from mgcrs_data.annotate.forms.wording import SLOTS
from mgcrs_data.annotate.ledger_schema import Answer, Item
from mgcrs_data.corpus import Corpus, Dialogue, Turn


def labelled(
    corpora: Sequence[Corpus], acts: Sequence[tuple[Item, Answer]], reviews: Mapping[str, object]
) -> Corpus:
    """The corpora as one. A turn that has no settled answer stays as it was."""
    answers = {(s.dialogue, s.turn): (item, answer) for item, answer in acts for s in item.subjects}

    def dialogue(old: Dialogue) -> Dialogue:
        turns = (_turn(turn, answers.get((old.id, number))) for number, turn in enumerate(old.turns))
        new = replace(old, turns=tuple(turns))
        if old.id not in reviews:
            return new
        extra = msgspec.json.decode(old.extra, type=dict[str, msgspec.Raw])
        return replace(new, extra=msgspec.json.encode({**extra, "quality_review": reviews[old.id]}).decode())

    return Corpus.from_dialogues(
        map(dialogue, {one.id: one for corpus in corpora for one in corpus}.values()),
        [source for corpus in corpora for source in corpus.sources],
        [item for corpus in corpora for item in corpus.catalogue],
    )


def _turn(turn: Turn, settled: tuple[Item, Answer] | None) -> Turn:
    """What the annotators never saw, they did not reject: goals, profile entries, acts past the last slot."""
    if settled is None:
        return turn
    (item, answer), acts = settled, []
    for act in answer.acts:
        alike = [old for old in turn.acts if old.type == act.type]
        alike.sort(key=lambda old: old.topic != act.topic)
        acts.append(replace(act, goal=alike[0].goal if alike else None))
    if item.shows_own_labels:
        return replace(turn, acts=(*acts, *turn.acts[len(SLOTS) :]), profile_updates=answer.profile)
    profile = tuple(dict.fromkeys(turn.profile_updates + answer.profile))
    return replace(turn, acts=tuple(acts), profile_updates=profile)
