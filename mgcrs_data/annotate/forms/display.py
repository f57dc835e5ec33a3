"""What an annotator reads above the controls. All text of the data is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape

from mgcrs_data.annotate.forms.wording import words
from mgcrs_data.annotate.records import Answer, Language
from mgcrs_data.corpus import Act, Dialogue, Turn

# Without a limit, the tasks of a dialogue would grow with the square of its length.
CONTEXT_TURNS = 20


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


def disagreement(answers: Iterable[Answer], language: Language) -> str:
    """The answers between which an adjudicator decides, without who gave them."""
    lines = (_line(str(n), text) for n, text in enumerate(sorted(_told(a, language) for a in answers), 1))
    return f'<div class="disputed"><p>{words(language)["disputed"]}</p>{"".join(lines)}</div>'


def _told(answer: Answer, language: Language) -> str:
    said = words(language)
    acts = [
        " · ".join([said[act.type], act.topic or said["none"], *filter(None, [", ".join(act.attributes)])])
        for act in answer.acts
    ]
    profile = [f"{entry.key}: {entry.value}" for entry in answer.profile]
    scores = [said[f"{name}_{score}"] for name, score in answer.scores.items()]
    return " | ".join(filter(None, [*acts, *profile, *scores, answer.comment]))


def _goal(acts: Sequence[Act], language: Language) -> str:
    return " | ".join(" · ".join(filter(None, [words(language)[act.type], act.topic])) for act in acts)


def _turn(turn: Turn, language: Language) -> str:
    return _line(words(language)[turn.speaker], turn.text, turn.speaker)


def _line(label: str, text: str, style: str = "note") -> str:
    return f'<p class="{style}"><b>{label}</b><span>{escape(text, quote=False)}</span></p>'
