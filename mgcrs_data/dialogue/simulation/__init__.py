"""The task `conversation`: a simulated user with an agenda, and the judge of the bot's replies."""

from mgcrs_data.dialogue.simulation.judge import Judge
from mgcrs_data.dialogue.simulation.simulation import CONVERSATIONS, Simulation, conversation_id

__all__ = ["CONVERSATIONS", "Judge", "Simulation", "conversation_id"]
