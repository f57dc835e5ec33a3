"""DuRecDial 1.0, and 2.0 in Chinese and English."""

from mgcrs_data.formats.durecdial.labels import goal_type
from mgcrs_data.formats.durecdial.reader import DuRecDialRecord, to_dialogue

__all__ = ["DuRecDialRecord", "goal_type", "to_dialogue"]
