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
        turns = (
            _turn(t, *answers[old.id, n]) if (old.id, n) in answers else t for n, t in enumerate(old.turns)
        )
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


def _turn(turn: Turn, item: Item, answer: Answer) -> Turn:
    """What the annotators never saw, they did not reject: goals, profile entries, acts past the last slot."""
    acts = []
    for act in answer.acts:
        alike = sorted(
            (old for old in turn.acts if old.type == act.type), key=lambda old: old.topic != act.topic
        )
        acts.append(replace(act, goal=alike[0].goal if alike else None))
    if item.shows_own_labels:
        return replace(turn, acts=(*acts, *turn.acts[len(SLOTS) :]), profile_updates=answer.profile)
    return replace(
        turn, acts=tuple(acts), profile_updates=tuple(dict.fromkeys(turn.profile_updates + answer.profile))
    )
