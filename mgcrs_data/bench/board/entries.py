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
        result = run.result
        system = msgspec.json.encode(
            [result.model, result.settings, result.external, sorted(result.tasks), result.data.extra_hashes]
            + ([str(run.folder)] if run.flag else []),
            order="sorted",
        )
        repeats[system, result.seed] += 1
        systems[system + b"%d" % repeats[system, result.seed]].append(run)
    return {
        Entry([run.result for run in own], [run.folder.resolve().name for run in own], own[0].flag): own
        for own in systems.values()
    }


def name_variants(groups: Sequence[Sequence[Entry]]) -> None:
    """Say how the entries of one model differ, in the same words in every group, so that curves join up."""
    for entry in (entry for entries in groups for entry in entries if entry.flag):
        entry.variant = entry.folders[0]
    groups = [[entry for entry in entries if not entry.flag] for entries in groups]
    everyone = [entry for entries in groups for entry in entries]
    for model in {entry.result.model for entry in everyone}:
        own = [entry for entry in everyone if entry.result.model == model]
        traits = {entry: _traits(entry) for entry in own}
        rivals = [[traits[entry] for entry in entries if entry in traits] for entries in groups]
        telling = sorted(
            {key for some in rivals for a in some for key in a if any(a[key] != b.get(key) for b in some)}
        )
        for entry in own:
            entry.variant = ", ".join(traits[entry][key] for key in telling if key in traits[entry])
    for entries in groups:
        _tell_apart(entries, lambda entry: "+".join(entry.result.tasks))
        _tell_apart(entries, lambda entry: entry.folders[0])
        _tell_apart(entries, lambda entry: f"no. {everyone.index(entry) + 1}")


def _traits(entry: Entry) -> dict[str, str]:
    traits = {key: f"{key}={value}" for key, value in entry.result.settings.items()}
    return traits | ({"+pretrain": f"pre-trained on {entry.pretraining}"} if entry.pretraining else {})


def _tell_apart(entries: Sequence[Entry], trait: Callable[[Entry], str]) -> None:
    for name in {entry.name for entry in entries}:
        alike = [entry for entry in entries if entry.name == name]
        if len(set(map(trait, alike))) > 1:
            for entry in alike:
                entry.variant = ", ".join(filter(None, [entry.variant, trait(entry)]))
