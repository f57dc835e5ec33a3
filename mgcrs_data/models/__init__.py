"""The model protocol, the parts of a pipeline, and the papers' models. It does not import torch."""

from mgcrs_data.models.base import Context, Hardware, Likelihood, Model, Settings, Training
from mgcrs_data.models.parts import NLU, Generator, Grounding, Network, Plan, Policy, Ranker, Tracker
from mgcrs_data.models.registry import DEFAULT_MODEL, Recipe, resolve
from mgcrs_data.models.store import load_model, save_model
from mgcrs_data.models.upstream import predict_pipeline

__all__ = [
    "DEFAULT_MODEL",
    "NLU",
    "Context",
    "Generator",
    "Grounding",
    "Hardware",
    "Likelihood",
    "Model",
    "Network",
    "Plan",
    "Policy",
    "Ranker",
    "Recipe",
    "Settings",
    "Tracker",
    "Training",
    "load_model",
    "predict_pipeline",
    "resolve",
    "save_model",
]
