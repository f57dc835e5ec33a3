"""Files that are not what their names say."""

import re

from mgcrs_data.errors import DataError

_IMPOSTORS = {
    rb"version https://(git-lfs|hawser)": "is a Git LFS pointer, not the data; run `git lfs pull`",
    rb"(\.\./)*(\.git)?/annex/objects/": "is a git-annex pointer, not the data; run `git annex get`",
    rb"(?is)(<!--.*?-->\s*|<\?xml.*?>\s*)?<(!doctype html|html|head|body|meta|script|title)\b": (
        "is a web page (HTML), not the data; a download page was saved in its place, so fetch the raw file"
    ),
    rb"```\w*\s*\n": "is inside a Markdown code fence; delete its first and last line",
    rb"(<\?xml.*?>\s*)?<Error>|40[34]: |Not Found\s*$": (
        "is a server's error page, not the data; the download failed, so fetch it again"
    ),
}
_BINARY = {
    b"PAR1": "a Parquet file; a corpus in Parquet needs no converting",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document in the old format, or one with a password",
    b"%PDF-": "a PDF document",
    b"Rar!\x1a": "a RAR archive; unpack it first",
    b"7z\xbc\xaf": "a 7z archive; unpack it first",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    **{bytes([0x80, protocol]): "a Python pickle" for protocol in range(2, 6)},
}


def refuse_impostor(name: str, head: bytes) -> None:
    """Raise if the start of a file shows that something else was saved in the data's place."""
    if not head:
        raise DataError(f"{name} is empty")
    start = head[:2048].removeprefix(b"\xef\xbb\xbf").lstrip()
    for pattern, cause in _IMPOSTORS.items():
        if re.match(pattern, start):
            raise DataError(f"{name} {cause}")


def refuse_binary(name: str, head: bytes) -> None:
    """Raise if a file that should be text is of a known other kind."""
    for magic, kind in _BINARY.items():
        if head.startswith(magic):
            raise DataError(f"{name} is not text: it is {kind}")
