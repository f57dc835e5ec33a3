"""Which runs are one system with several seeds, and what to call it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import msgspec

from mgcrs_data.bench.board.model import Entry
from mgcrs_data.bench.board.reading import Run


def entries_of(runs: Sequence[Run]) -> dict[Entry, list[Run]]:
    """The entries of one group. A flagged run stands alone, and so does a second run with the same seed."""
    systems: defaultdict[bytes, list[Run]] = defaultdict(list)
    repeats: Counter[tuple[bytes, int]] = Counter()
    for run in sorted(runs, key=lambda run: run.result.seed):
        result, data = run.result, run.result.data
        traits = result.model, result.settings, result.external, sorted(result.tasks)
        system = msgspec.json.encode(
            [traits, data.extra_hashes, data.facts, run.flag and run.name], order="sorted"
        )
        repeats[system, result.seed] += 1
        systems[system + b"%d" % repeats[system, result.seed]].append(run)
    return {
        Entry([run.result for run in own], [run.name for run in own], own[0].flag): own
        for own in systems.values()
    }


def name_entries(groups: Sequence[Sequence[Entry]]) -> None:
    """Name a system alike in every group of a test set, and then each entry unlike the rest of its group."""
    namesakes: defaultdict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in (entry for entries in groups for entry in entries):
        if entry.flag:
            entry.qualifier = entry.folders[0]
        else:
            namesakes[entry.result.model, entry.signature.test, entry.signature.v].append(entry)
    for own in namesakes.values():
        ours = [entry for entry in own if not entry.result.external]
        _name_variants(ours)
        _name_variants([entry for entry in own if entry.result.external], "self-reported" if ours else "")
    for entries in groups:
        _tell_apart(entries, lambda entry: "+".join(entry.result.tasks))
        _tell_apart(entries, lambda entry: entry.folders[0])


def _name_variants(entries: Sequence[Entry], *first: str) -> None:
    """By each thing in which they differ."""
    keys = sorted({key for entry in entries for key in entry.result.settings})
    traits = [{entry: _setting(entry, key) for entry in entries} for key in keys]
    traits.append({entry: entry.pretraining_note for entry in entries})
    # Zero-shot never has dev data, and is the same system for all that.
    traits.append({entry: _dev(entry) for entry in entries if entry.shots})
    telling = [trait for trait in traits if len(set(trait.values())) > 1]
    for entry in entries:
        entry.variant = ", ".join(filter(None, [*first, *(trait.get(entry) for trait in telling)]))


def _setting(entry: Entry, key: str) -> str:
    return f"{key}={entry.result.settings[key]}" if key in entry.result.settings else ""


def _dev(entry: Entry) -> str:
    return f"dev {entry.result.data.dev.name}" if entry.result.data.dev else ""


def _tell_apart(entries: Sequence[Entry], trait: Callable[[Entry], str]) -> None:
    for name in {entry.name for entry in entries}:
        alike = [entry for entry in entries if entry.name == name]
        if len(set(map(trait, alike))) > 1:
            for entry in alike:
                entry.qualifier = ", ".join(filter(None, [entry.qualifier, trait(entry)]))
