"""Who gets which item."""

import random
from collections import Counter
from collections.abc import Sequence

from mgcrs_data.annotate.ledger_schema import Item

# By how many items a person may run ahead. With none, those who once shared a dialogue would share them all.
_LEEWAY = 100


def assign(items: Sequence[Item], names: Sequence[str], overlap: int, seed: int) -> list[Item]:
    """Give each item to `overlap` people, and gold to everyone. Nobody loses an item that they have.

    A person gets a dialogue whole, unless the loads would then be uneven. The pairs of people vary, so that
    each pair has an agreement.
    """
    chance = random.Random(seed)
    wanted = [0 if item.gold else max(0, overlap - len(item.assignees)) for item in items]
    due, waiting = _shares(items, names, sum(wanted)), sum(map(bool, wanted))
    assigned, order, last = list[Item](), list(names), ""
    for item, people in zip(items, wanted, strict=True):
        if item.gold:
            item = item.given_to([*item.assignees, *names])
        elif people:
            free = [name for name in order if name not in item.assignees]
            takers, others = free[:people], free[people:]
            stays_even = all(due[n] > 0 for n in takers) and all(due[n] < waiting for n in others)
            if not (item.follows and item.follows == last and stays_even):
                lots = {name: due[name] + chance.uniform(0, _LEEWAY) for name in names}
                order = sorted(names, key=lambda n: (due[n] >= waiting, due[n] > 0, lots[n]), reverse=True)
            added = [name for name in order if name not in item.assignees][:people]
            due.subtract(added)
            item, last, waiting = item.given_to([*item.assignees, *added]), item.key, waiting - 1
        assigned.append(item)
    return assigned


def _shares(items: Sequence[Item], names: Sequence[str], new: int) -> Counter[str]:
    """How many of the new tasks each person takes, so that the loads end even."""
    load, due = Counter(name for item in items for name in item.assignees if not item.gold), Counter[str]()
    for _ in range(new):
        due[min(names, key=lambda name: load[name] + due[name])] += 1
    return due
