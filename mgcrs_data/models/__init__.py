"""The model protocol, the baselines and the neural models. Importing this does not import torch."""

from mgcrs_data.models.base import Context, Hardware, Likelihood, Model, Settings, Training
from mgcrs_data.models.pipeline import predict_pipeline
from mgcrs_data.models.registry import DEFAULT_MODEL, Recipe, resolve
from mgcrs_data.models.saved import load_model, save_model

__all__ = [
    "DEFAULT_MODEL",
    "Context",
    "Hardware",
    "Likelihood",
    "Model",
    "Recipe",
    "Settings",
    "Training",
    "load_model",
    "predict_pipeline",
    "resolve",
    "save_model",
]
