"""Label Studio's `result`: a list with a value for each control that was used."""

from collections.abc import Collection, Iterable

import msgspec
from msgspec import Struct

Control = dict[str, object]


class InvalidError(ValueError):
    """A result that the form could not have given, or that is incomplete."""


class _Value(Struct, gc=False):
    choices: list[str] = []
    text: list[str] | str = []


class _Control(Struct, gc=False):
    from_name: str
    value: _Value


class Results:
    def __init__(self, result: object) -> None:
        try:
            controls = msgspec.convert(result or [], list[_Control])
        except msgspec.ValidationError as error:
            raise InvalidError(f"the result has the wrong form: {error}") from error
        self._values = {control.from_name: control.value for control in controls}
        if len(self._values) < len(controls):
            raise InvalidError("a control has two values")

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def choices(self, name: str, allowed: Collection[str]) -> list[str]:
        chosen = self._values[name].choices if name in self._values else []
        for choice in chosen:
            if choice not in allowed:
                raise InvalidError(f"{choice[:40]!r} is not a choice of {name}")
        return chosen

    def choice(self, name: str, allowed: Collection[str]) -> str | None:
        if len(chosen := self.choices(name, allowed)) > 1:
            raise InvalidError(f"{name} takes one choice")
        return chosen[0] if chosen else None

    def required(self, name: str, allowed: Collection[str]) -> str:
        if (chosen := self.choice(name, allowed)) is None:
            raise InvalidError(f"{name} is not filled in")
        return chosen

    def texts(self, name: str) -> list[str]:
        typed = self._values[name].text if name in self._values else []
        return [text.strip() for text in ([typed] if isinstance(typed, str) else typed) if text.strip()]


def chosen(name: str, choices: Iterable[str]) -> Control:
    return {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": list(choices)}}


def typed(name: str, texts: Iterable[str]) -> Control:
    return {"from_name": name, "to_name": "text", "type": "textarea", "value": {"text": list(texts)}}
