"""The kinds of part that a pipeline is made of. A part implements one method, and `fit` if it learns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import batched
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from mgcrs_data.corpus import Act, Item, Triple
from mgcrs_data.models.act_labels import LabelProbs
from mgcrs_data.models.base import CPU, Context, Hardware, Likelihood, Settings, Training, refuse_unsaved
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import Example, Sample, TopicChoice

_BATCH = 512


class Plan(NamedTuple):
    """What a turn does, or should do. Without `topics`, those of the acts are its only candidates."""

    acts: tuple[Act, ...]
    topics: TopicChoice | None = None
    confidence: float = 1.0
    offers: bool = False  # Whether it recommends an item.
    items: tuple[Item, ...] = ()  # The one that it recommends, if that is settled.
    # In the generator's place: a template of `reply_templates.toml` and what it says, or the very text.
    template: str = ""
    subject: str = ""
    relation: str = ""
    knowledge: tuple[Triple, ...] = ()
    text: str = ""
    fallback: str = "chat"  # The template for a turn with no facts, if the generator has no reply to it.


class Part(ABC):
    """`fit` keeps what it learns in `state`. Given a `state_type`, that is saved with the run."""

    kind: ClassVar[str]
    settings_type: ClassVar[type[Settings]] = Settings
    state_type: ClassVar[Any] = None
    state: Any
    network: Network  # The pipeline's, for every part after the tracker.

    def __init__(self, settings: Any, context: Context) -> None:
        self.settings, self.context = settings, context

    @classmethod
    def is_used(cls, settings: Any, context: Context) -> bool:
        """If not, the part is neither trained, saved nor loaded."""
        return True

    def fit(self, training: Training) -> None:  # noqa: B027
        """A part that needs no training leaves this as it is."""

    def hardware(self) -> Hardware:
        return CPU

    def save(self, folder: Path) -> None:
        if self.state_type is not None:
            write_state(folder / f"{self.kind}.msgpack", self.state)

    def restore(self, folder: Path) -> None:
        if self.state_type is not None:
            self.state = read_state(folder / f"{self.kind}.msgpack", self.state_type)
        else:
            refuse_unsaved(type(self), Part, "a state_type")


class Tracker(Part):
    """Gives earlier turns the labels that the other parts read. This one leaves them as they are."""

    kind = "tracker"

    def track(self, examples: Sequence[Example]) -> list[Example]:
        return list(examples)

    def track_training(self, training: Training) -> Training:
        """The samples as the other parts are to learn from them."""
        return training


class Network(Part):
    """Reads each dialogue once, for all the parts that consult it. This one has no opinion."""

    kind = "network"

    def inference(self) -> AbstractContextManager[object]:
        return nullcontext()

    def read(self, examples: Sequence[Example]) -> Iterator[Sequence[int]]:
        """Batches of indices. The methods below take the examples of the batch that was yielded last."""
        return batched(range(len(examples)), _BATCH, strict=False)

    def blend(self, examples: Sequence[Example], probs: list[LabelProbs]) -> list[LabelProbs]:
        """A classifier's probabilities, mixed with the network's own."""
        return probs

    def replies(self, examples: Sequence[Example]) -> tuple[list[list[str]], float]:
        """Candidate replies to each `nlg` example, and the share of the vote that they are to have."""
        return [[] for _ in examples], 0.0

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood] | None:
        return None


class NLU(Part):
    kind = "nlu"

    @abstractmethod
    def understand(self, examples: Sequence[Example]) -> list[Plan]:
        """The act of each example's `utterance`."""


class Policy(Part):
    kind = "policy"

    @abstractmethod
    def plan(self, examples: Sequence[Example]) -> list[Plan]:
        """The bot's next act. An example of `topic` has its `goals` given."""


class Ranker(Part):
    kind = "ranker"

    @abstractmethod
    def rank(self, examples: Sequence[Example]) -> list[tuple[str, ...]]:
        """Ids of the catalogue's items, best first."""


class Grounding(Part):
    """Holds the plans of the NLU and the policy to the graph. This one leaves them as they are."""

    kind = "grounding"
    ranker: Ranker | None = None  # The pipeline's.

    def with_pretraining(self, training: Training) -> Training:
        """What all parts are to learn from, with any dialogues that it generates."""
        return training

    def revise(self, examples: Sequence[Example], plans: Sequence[Plan]) -> list[Plan]:
        return list(plans)


class Generator(Part):
    kind = "generator"

    @abstractmethod
    def generate(self, examples: Sequence[Example]) -> list[str]:
        """The wording of each `nlg` example's `acts`, `items` and `knowledge`; empty if it has none."""


# In the order in which data flows through them.
KINDS: dict[str, type[Part]] = {
    kind.kind: kind for kind in (Tracker, Network, NLU, Policy, Ranker, Grounding, Generator)
}
