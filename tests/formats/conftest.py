import json
from functools import cache

import pytest

from mgcrs_data.formats import convert


@pytest.fixture(scope="session")
def public(shared):
    """The corpus of a public sample, converted once."""
    return cache(lambda format_, path: convert(format_, shared / path))


@pytest.fixture
def write(tmp_path):
    """Write text, or records as JSON Lines, and return the path."""

    def to_file(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in content)
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return to_file
