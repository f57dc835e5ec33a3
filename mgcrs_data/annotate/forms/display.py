"""What an annotator reads above the controls. All text of the data is escaped here."""

import re
from collections.abc import Sequence
from html import escape, unescape

from mgcrs_data.annotate.forms.wording import words
from mgcrs_data.annotate.ledger_schema import Language
from mgcrs_data.corpus import Act, Dialogue, Turn

# Without a limit, the tasks of a dialogue would grow with the square of its length.
CONTEXT_TURNS = 20
_EXCERPT_LENGTH = 300


def utterance(earlier: Sequence[Turn], turn: Turn, language: Language, goal: bool = False) -> str:
    """A turn below those before it. The box of context opens scrolled to its end."""
    lines = "".join(_turn(past, language) for past in earlier[-CONTEXT_TURNS:])
    context = f'<div class="context"><div>{"<p>…</p>" * (len(earlier) > CONTEXT_TURNS)}{lines}</div></div>'
    aim = _line(words(language)["goal"], _goal(turn.acts, language)) if goal and turn.acts else ""
    return f'{context if earlier else ""}{aim}<div class="current">{_turn(turn, language)}</div>'


def conversation(dialogue: Dialogue, language: Language, setting: bool = False) -> str:
    said = words(language)
    profile = "; ".join(f"{entry.key}: {entry.value}" for entry in dialogue.profile)
    known = {said["situation"]: dialogue.situation, said["known"]: profile} if setting else {}
    head = "".join(_line(label, text) for label, text in known.items() if text)
    return f'{head}<div class="whole">{"".join(_turn(turn, language) for turn in dialogue.turns)}</div>'


def fact(parts: Sequence[str], language: Language) -> str:
    labels = (words(language)[name] for name in ("domain", "subject", "relation", "object"))
    lines = (_line(label, part) for label, part in zip(labels, parts, strict=True) if part)
    return f'<div class="current">{"".join(lines)}</div>'


def notice(message: str, lines: Sequence[tuple[str, str]] = ()) -> str:
    """A box below the item, with a label and a text on each line."""
    return f'<div class="notice"><p>{message}</p>{"".join(_line(*line) for line in lines)}</div>'


def excerpt(html: str) -> str:
    """What an item asks about as plain text, by which it is found in the project's table."""
    asked = re.split('<div class="(?:current|whole)">', html)[-1].partition("</div>")[0]
    return unescape(" / ".join(re.findall("<span>(.*?)</span>", asked, re.DOTALL)))[:_EXCERPT_LENGTH]


def _goal(acts: Sequence[Act], language: Language) -> str:
    return " | ".join(" · ".join(filter(None, [words(language)[act.type], act.topic])) for act in acts)


def _turn(turn: Turn, language: Language) -> str:
    return _line(words(language)[turn.speaker], turn.text, turn.speaker)


def _line(label: str, text: str, style: str = "note") -> str:
    return f'<p class="{style}"><b>{label}</b><span>{escape(text, quote=False)}</span></p>'
