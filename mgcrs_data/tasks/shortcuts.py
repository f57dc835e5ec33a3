"""Where a corpus gives its own answers away. These hold by its name, so for files of any release."""

from collections.abc import Sequence

from msgspec.structs import replace

from mgcrs_data.corpus.identity import bare
from mgcrs_data.corpus.model import Dialogue, Item, ProfileEntry, Turn
from mgcrs_data.formats.registry import FORMATS, is_background
from mgcrs_data.graph.names import Matcher
from mgcrs_data.tasks.example import topics_of


def without_background_keys(dialogue: Dialogue) -> Dialogue:
    """Without the profile keys that record what is going to be recommended.

    They go from every dialogue: hiding only the entries that come up later would announce them.
    """
    keys = {entry.key for entry in dialogue.profile_at(len(dialogue.turns))}
    if not (hidden := {key for key in keys if is_background(dialogue.corpus, key)}):
        return dialogue

    def visible(entries: tuple[ProfileEntry, ...]) -> tuple[ProfileEntry, ...]:
        return tuple(entry for entry in entries if entry.key not in hidden)

    turns = tuple(
        replace(turn, profile_updates=visible(turn.profile_updates)) if turn.profile_updates else turn
        for turn in dialogue.turns
    )
    return replace(dialogue, profile=visible(dialogue.profile), turns=turns)


def with_new_items(corpus: str, history: Sequence[Turn], turn: Turn) -> Turn:
    """The turn with those of its items that no earlier turn names, in its text or in its labels."""
    itemless = corpus in FORMATS and any(a.goal in FORMATS[corpus].itemless_goals for a in turn.acts[:1])
    if itemless or not turn.items:
        return replace(turn, items=())
    text = "\n".join(past.text for past in history)
    labels = {bare(name) for past in history for name in _labelled_names(past)}
    new = (item for item in turn.items if labels.isdisjoint((bare(item.name), bare(item.title))))
    return replace(turn, items=tuple(item for item in new if not _is_named(item, text)))


def _labelled_names(turn: Turn) -> list[str]:
    entities = (name for triple in turn.knowledge for name in (triple.subject, triple.object))
    return [*topics_of(turn.acts), *(item.name for item in turn.items), *entities]


def _is_named(item: Item, text: str) -> bool:
    # Chinese does not mark where a word ends, so there any occurrence counts.
    return bool(Matcher([item.name]).find(text)) or (not item.title.isascii() and item.title in text)
