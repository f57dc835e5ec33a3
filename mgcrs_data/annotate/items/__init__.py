"""From corpora, runs and graphs to the items that annotators are asked about."""

from hashlib import sha256

import msgspec


def key_of(*content: object) -> str:
    """A stable name for an item. It tells nothing of the item's system, or of whether it is gold."""
    return sha256(msgspec.json.encode(content)).hexdigest()[:16]
