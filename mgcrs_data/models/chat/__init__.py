"""Talking with a trained model."""

from mgcrs_data.models.chat.conversation import Conversation, Exchange
from mgcrs_data.models.chat.transcript import Transcript

__all__ = ["Conversation", "Exchange", "Transcript"]
