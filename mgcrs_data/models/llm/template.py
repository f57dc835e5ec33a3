"""Messages as a causal model's token ids, through its own chat template."""

import re
from collections.abc import Sequence
from typing import Any

from mgcrs_data.models.llm.prompts import Messages

# For a model that was never tuned to chat. An answer is one line.
_PLAIN = (
    "{{ bos_token or '' }}"
    "{% for message in messages %}{{ message.role }}:\n{{ message.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:\n{% endif %}"
)
_PROBE = "the probe's answer"


class Template:
    def __init__(self, tokenizer: Any, ends: int | list[int] | None) -> None:
        self._tokenizer = tokenizer
        self._template = None if tokenizer.chat_template else _PLAIN
        special = {id_: t.content for id_, t in tokenizer.added_tokens_decoder.items() if t.special}
        self._special = re.compile("|".join(map(re.escape, special.values())) or "(?!)")
        # What the template puts after an answer is what ends one. It need not be the tokenizer's EOS.
        probe = [{"role": "user", "content": "?"}, {"role": "assistant", "content": _PROBE}]
        after = self._ids(self._rendered(probe, False).rpartition(_PROBE)[2])
        found = [*(id_ for id_ in after if id_ in special), *after[-1:], tokenizer.eos_token_id]
        declared = ends if isinstance(ends, list) else [ends]
        self.ends = tuple(id_ for id_ in (found[0], tokenizer.eos_token_id, *declared) if id_ is not None)

    def question(self, messages: Messages) -> list[int]:
        inert = [message | {"content": self._inert(message["content"])} for message in messages]
        return self._ids(self._rendered(inert, True))

    def answer(self, text: str) -> list[int]:
        return [*self._ids(self._inert(text)), self.ends[0]]

    def text(self, ids: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(ids, skip_special_tokens=True)
        return text

    def _inert(self, text: str) -> str:
        """Corpus text must not end a message or start another."""
        return self._special.sub(" ", text)

    def _rendered(self, messages: Messages, unanswered: bool) -> str:
        text: str = self._tokenizer.apply_chat_template(
            messages,
            chat_template=self._template,
            add_generation_prompt=unanswered,
            tokenize=False,
            enable_thinking=False,
        )
        return text

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False)
        return ids
