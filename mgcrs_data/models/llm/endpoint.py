"""`endpoint`: a model behind an OpenAI-compatible server, prompted in context."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from mgcrs_data.errors import UsageError
from mgcrs_data.models.base import Context, Count, Hardware, Model, Settings, Size, Training
from mgcrs_data.models.llm.answers import parsed
from mgcrs_data.models.llm.client import Client
from mgcrs_data.models.llm.prompts import LANGUAGE_TASKS, PromptBuilder
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.progress import track
from mgcrs_data.tasks import Example, Output

_PROMPTS = "prompts.msgpack"


class EndpointSettings(Settings, frozen=True, kw_only=True):
    """The key is no setting, since settings are written to the run."""

    url: str = ""
    backbone: str = ""  # The server's name for the model.
    demonstrations: Count = 4
    history_turns: Size = 30
    max_target: Size = 200
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0
    timeout: Annotated[float, Meta(gt=0, le=86400)] = 60  # Seconds.
    retries: Count = 5
    concurrency: Annotated[int, Meta(ge=1, le=256)] = 4
    cache: bool = True


class Endpoint(Model):
    tasks = LANGUAGE_TASKS
    settings_type = EndpointSettings
    settings: EndpointSettings
    prompts = PromptBuilder()

    def __init__(self, settings: EndpointSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._client = Client(
            settings.url, settings.timeout, settings.retries, settings.concurrency, settings.cache
        )
        if not settings.backbone:
            raise UsageError("endpoint needs --set backbone=NAME, the server's name for the model")

    @property
    def address_to_trust(self) -> str | None:
        return None if self._client.is_private else self.settings.url

    def fit(self, training: Training) -> None:
        self.prompts = PromptBuilder.fit(training, self.context.seed, self.settings.demonstrations)

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        # When one request fails for good, `map` cancels those that have not started.
        with ThreadPoolExecutor(self.settings.concurrency) as threads:
            return list(track(threads.map(self._answer, examples), "asking the server", len(examples)))

    def _answer(self, example: Example) -> Output:
        settings = self.settings
        recent = replace(example, history=example.history[-settings.history_turns :])
        request = {
            "model": settings.backbone,
            "messages": self.prompts.messages(recent),
            "max_tokens": settings.max_target,
            "temperature": settings.temperature,
            "seed": self.context.seed,
        }
        return parsed(example.task, self._client.complete(request))

    def hardware(self) -> Hardware:
        return Hardware("a server")

    def save(self, folder: Path) -> None:
        write_state(folder / _PROMPTS, self.prompts)

    def restore(self, folder: Path) -> None:
        self.prompts = read_state(folder / _PROMPTS, PromptBuilder)
