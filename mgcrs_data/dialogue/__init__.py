"""Talking with a trained model."""

from mgcrs_data.dialogue.conversation import Conversation, Exchange
from mgcrs_data.dialogue.transcript import Transcript

__all__ = ["Conversation", "Exchange", "Transcript"]
