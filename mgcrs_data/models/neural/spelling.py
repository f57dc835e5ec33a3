"""Text as tokens from which it can be written again exactly.

A BERT tokenizer forgets case and spaces, and any tokenizer may lack a character. So three marks record
what WordPiece forgets, and a missing character is a token of its own.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple


class Token(NamedTuple):
    """A token of the backbone (`piece`), or an added one: a `character`, a `mark`, an `item` or a label."""

    kind: str
    key: str


CAPITAL, CAPITALS = Token("spelling", "capital"), Token("spelling", "capitals")
# Where a space is usual, there is none; where none is usual, there is one.
OTHER_SPACING = Token("spelling", "other spacing")
SPELLING = (CAPITAL, CAPITALS, OTHER_SPACING)
_CASES: dict[Token | None, Callable[[str], str]] = {None: str, CAPITAL: str.capitalize, CAPITALS: str.upper}
_CONTINUES = "##"


class Spelling:
    """For tokenizers that keep case and spaces themselves, as T5's and English BART's do."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.known: dict[str, int] = tokenizer.get_vocab()
        self._uncased = False

    def cut(self, text: str) -> Iterator[Token]:
        for piece, start, end in self.pieces(text):
            if piece == self._tokenizer.unk_token:
                yield from (Token("character", character) for character in text[start:end].strip())
            else:
                yield Token("piece", piece)

    def join(self, tokens: Sequence[Token]) -> str:
        pieces = [token.key for token in tokens if token not in SPELLING]
        text: str = self._tokenizer.convert_tokens_to_string(pieces)
        return text.strip()

    def pieces(self, text: str) -> Iterator[tuple[str, int, int]]:
        """The tokenizer's pieces, each with the span of the text that it stands for."""
        # Text that spells a special token, such as [SEP], stays text.
        encoded = self._tokenizer(
            "".join(c.lower() if c.isascii() else c for c in text) if self._uncased else text,
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=self._tokenizer.is_fast,
        )
        pieces = self._tokenizer.convert_ids_to_tokens(encoded["input_ids"])
        spans = encoded.get("offset_mapping") or [(0, 0)] * len(pieces)
        return ((piece, start, end) for piece, (start, end) in zip(pieces, spans, strict=True))


class WordPieceSpelling(Spelling):
    def __init__(self, tokenizer: Any) -> None:
        super().__init__(tokenizer)
        # Chinese BERT's tokenizer keeps case, though its vocabulary has no capitals.
        self._uncased = "A" not in self.known

    def cut(self, text: str) -> Iterator[Token]:
        said = 0
        for case, token, start, end in self._spans(text):
            if said and (start > said) != _usually_spaced(text[said - 1], token.key):
                yield OTHER_SPACING
            yield from (case, token) if case else (token,)
            said = end

    def join(self, tokens: Sequence[Token]) -> str:
        text, case, other = "", None, False
        for token in tokens:
            if token == OTHER_SPACING:
                other = True
            elif token in SPELLING:
                case = token
            else:
                space = " " * (bool(text) and _usually_spaced(text[-1], token.key) != other)
                text += space + _CASES[case](token.key.removeprefix(_CONTINUES))
                case, other = None, False
        return text

    def _spans(self, text: str) -> Iterator[tuple[Token | None, Token, int, int]]:
        """The tokenizer's pieces where they spell the text, and single characters for the rest."""
        said = 0
        for piece, start, end in self.pieces(text):
            bare = piece.removeprefix(_CONTINUES)
            cases = [case for case, written in _CASES.items() if written(bare) == text[start:end]]
            if cases and start >= said and piece != self._tokenizer.unk_token:
                yield from self._characters(text, said, start)
                yield cases[0], Token("piece", piece), start, end
                said = end
        yield from self._characters(text, said, len(text))

    def _characters(self, text: str, start: int, end: int) -> Iterator[tuple[Token | None, Token, int, int]]:
        for at, character in enumerate(text[start:end], start):
            if not character.isspace():
                case = CAPITAL if self._uncased and "A" <= character <= "Z" else None
                key = character.lower() if case else character
                yield case, Token("piece" if key in self.known else "character", key), at, at + 1


def spelling_for(tokenizer: Any) -> Spelling:
    backend = getattr(tokenizer, "backend_tokenizer", None)
    word_piece = backend is not None and type(backend.model).__name__ == "WordPiece"
    return WordPieceSpelling(tokenizer) if word_piece else Spelling(tokenizer)


def _usually_spaced(before: str, piece: str) -> bool:
    """Between words, and after punctuation that ends a phrase; never beside Chinese, nor inside 3.9."""
    if not _in_word(piece[0]):
        return False
    return _in_word(before) or (before in ",.!?:;" and piece[0].isalpha())


def _in_word(character: str) -> bool:
    return character.isalnum() and unicodedata.east_asian_width(character) not in "WF"
