"""The attributes that a turn could be about, each with the reasons for it."""

from collections import defaultdict

from mgcrs_data.models.act_labels import LabelProbs, log_odds
from mgcrs_data.models.base import Context
from mgcrs_data.models.history import covered_attributes, latest_text, move, previous_topic
from mgcrs_data.models.lookup import given_facts
from mgcrs_data.models.sparse import Features
from mgcrs_data.tasks import Example

_WORTH_RANKING = 0.005


def attribute_candidates(
    example: Example, goal: str, topic: str | None, probs: LabelProbs, context: Context
) -> dict[str, Features]:
    """Candidates from the classifier, the previous turn and the topic's facts."""
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    for (kind, labels), probability in probs.items():
        if kind == "attribute" and probability > _WORTH_RANKING:
            reasons[labels[0]].append("cued")
    for act in example.previous_acts:
        for name in act.attributes:
            reasons[name].append("asked")
    text = latest_text(example)
    facts = given_facts(topic, example, context) if topic else []
    for triple in facts:
        reasons[triple.relation].append("value said" if triple.object in text else "fact")

    covered = covered_attributes(example, topic)
    moved, candidates = move(topic, previous_topic(example)), {}
    for name, found in reasons.items():
        flags = [*found, f"facts known {bool(facts)}", f"named {name in text}", f"covered {name in covered}"]
        features = dict.fromkeys([*flags, f"{name} in {goal}", f"{name} in {goal} {moved}"], 1.0)
        features["cue"] = log_odds(probs.get(("attribute", (name,)), 0))
        candidates[name] = features
    return candidates
