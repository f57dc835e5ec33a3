"""`seq2seq`: an encoder-decoder, plainly fine-tuned on the run's tasks together."""

from dataclasses import replace

from mgcrs_data.models.neural.networks import Decoder
from mgcrs_data.models.neural.rows import Row, as_ids
from mgcrs_data.models.papers.encoder_decoder import EncoderDecoder
from mgcrs_data.models.papers.generative import Generative, GenerativeSettings
from mgcrs_data.models.papers.layouts import act_passage, planning_passage, reply_passage
from mgcrs_data.models.papers.passages import Passage, Segment, phrases
from mgcrs_data.tasks import Example, get_task, outputs


class Seq2Seq(Generative):
    settings_type = GenerativeSettings

    def _network(self) -> Decoder:
        return EncoderDecoder(self.backbone, self.vocabulary, "this model")

    def _read(self, example: Example) -> Row:
        passage = self._passage(example)
        prompted = replace(passage, request=[*passage.request, self._prompt(example)])
        return Row(as_ids([id_ for id_, _ in self._source(example, prompted)]))

    def _passage(self, example: Example) -> Passage:
        task = get_task(example.task)
        if task.output in (outputs.GOALS, outputs.TOPICS, outputs.RANKING):
            return planning_passage(example)
        return reply_passage(example) if task.is_end_to_end else act_passage(example)

    def _prompt(self, example: Example) -> Segment:
        return Segment(None, phrases(example.language).tasks[example.task])
