"""Who gets which item."""

import random
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from mgcrs_data.annotate.records import Item

_LONGEST_RUN = 20


def assign(items: Sequence[Item], names: Sequence[str], overlap: int, seed: int) -> list[Item]:
    """Give each item to `overlap` people, and gold to everyone. Nobody loses an item that they have.

    A person gets runs of neighbouring items, so as to follow a dialogue. The runs shrink toward the end,
    which evens out the loads, and the pairs of people vary, so that each pair has an agreement.
    """
    chance = random.Random(seed)
    load = Counter(name for item in items for name in item.assignees if not item.gold)
    waiting = sum(len(item.assignees) < overlap and not item.gold for item in items)
    assigned, run, order = [], 0, list(names)
    for item in items:
        if item.gold:
            item = replace(item, assignees=tuple(dict.fromkeys([*item.assignees, *names])))
        elif (wanted := overlap - len(item.assignees)) > 0:
            if not run:
                run = max(1, min(_LONGEST_RUN, waiting // (2 * len(names))))
                order = sorted(chance.sample(order, len(order)), key=load.__getitem__)
            added = [name for name in order if name not in item.assignees][:wanted]
            load.update(added)
            item, run, waiting = replace(item, assignees=(*item.assignees, *added)), run - 1, waiting - 1
        assigned.append(item)
    return assigned
