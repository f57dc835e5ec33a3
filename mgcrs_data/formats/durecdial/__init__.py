"""DuRecDial 1.0, and 2.0 in Chinese and English."""

from msgspec.structs import replace

from mgcrs_data.corpus.model import Dialogue
from mgcrs_data.files import InputFile, json_records
from mgcrs_data.formats.durecdial.reader import DuRecDialRecord, to_dialogue
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.records import dialogues

__all__ = ["DuRecDialRecord", "read", "to_dialogue"]


def read(file: InputFile, job: Job) -> Results:
    def numbered(record: DuRecDialRecord) -> Dialogue:
        dialogue = to_dialogue(record)
        if not dialogue.turns[0].acts:
            job.odd("a list of goals that does not fit the turns, and so no labels", dialogue.id)
        return replace(dialogue, id=job.numbered(dialogue.id))

    return dialogues(json_records(file), numbered, split_of(file))
