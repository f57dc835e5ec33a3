"""A dialogue and its parts as plain text."""

from collections.abc import Iterable, Iterator

from mgcrs_data.corpus.columns import to_dialogues
from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.model import Act, Dialogue, ProfileEntry, Turn
from mgcrs_data.errors import DataError, UsageError

_INDENT = " " * 10


def find(corpus: Corpus, id_: str | None = None) -> Dialogue:
    """The dialogue with this id, or the only one whose id starts so. Without an id, the first."""
    ids = [known or "" for known in corpus.column("id")]
    if not ids:
        raise DataError(f"{corpus.name} has no dialogues")
    if id_ is not None and id_ not in ids:
        similar = [known for known in ids if known.startswith(id_)]
        if len(similar) != 1:
            examples = ", ".join((similar or ids)[:3])
            raise UsageError(f"{corpus.name} has no dialogue {id_}; its ids are such as {examples}")
        id_ = similar[0]
    row = 0 if id_ is None else ids.index(id_)
    for batch in corpus.batches():
        if row < batch.num_rows:
            break
        row -= batch.num_rows
    return to_dialogues(batch)[row]


def describe(dialogue: Dialogue) -> str:
    """The turns with their acts, and the profile at the start, as it changes, and at the end."""
    lines = [" · ".join(filter(None, [dialogue.id, dialogue.corpus, dialogue.language, dialogue.split]))]
    facts = {
        "situation": dialogue.situation,
        "profile": describe_profile(dialogue.profile),
        "bot profile": describe_profile(dialogue.bot_profile),
    }
    lines += [*(f"{name}: {value}" for name, value in facts.items() if value), ""]
    for number, turn in enumerate(dialogue.turns):
        lines.append(f"{number:>3} {turn.speaker:<5} {turn.text}")
        lines += [_INDENT + line for line in _labels(turn)]
    if any(turn.profile_updates for turn in dialogue.turns):
        lines += ["", f"profile at the end: {describe_profile(dialogue.profile_at(len(dialogue.turns)))}"]
    # A line break within a value must not pass for the start of a turn.
    return "\n".join(line.replace("\n", "\n" + _INDENT) for line in lines)


def _labels(turn: Turn) -> Iterator[str]:
    yield from map(describe_act, turn.acts)
    for item in turn.items:
        yield f"recommends {item.name}" + (f" ({item.id})" if item.id != item.name else "")
    for triple in turn.knowledge:
        yield f"uses {triple.subject} | {triple.relation} | {triple.object}"
    if turn.profile_updates:
        yield f"profile + {describe_profile(turn.profile_updates)}"


def describe_act(act: Act) -> str:
    label = " · ".join(filter(None, [act.type, act.goal, act.topic, ", ".join(act.attributes)]))
    return f"[{label}]" + (f" ({act.provenance})" if act.provenance != "source" else "")


def describe_profile(entries: Iterable[ProfileEntry]) -> str:
    values: dict[str, list[str]] = {}
    for entry in entries:
        values.setdefault(entry.key, []).append(entry.value)
    return "; ".join(f"{key} = {', '.join(own)}" for key, own in values.items())
