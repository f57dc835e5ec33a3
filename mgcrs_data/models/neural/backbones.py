"""Pretrained weights and tokenizers, from the Hugging Face hub or a folder."""

from typing import Any

import transformers

from mgcrs_data.errors import WeightsUnavailableError

_BERTS = {"zh": "google-bert/bert-base-chinese", "en": "google-bert/bert-base-uncased"}
_OTHER_LANGUAGES = "google-bert/bert-base-multilingual-cased"


def default_bert(language: str) -> str:
    return _BERTS.get(language, _OTHER_LANGUAGES)


def pretrained(loader: Any, backbone: str, **options: Any) -> Any:
    """`loader.from_pretrained`, which never runs code that comes with the weights."""
    # Leaving out layers and heads is intended, and transformers would list each one.
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return loader.from_pretrained(backbone, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise WeightsUnavailableError(
            f"cannot load the backbone {backbone}: {cause} "
            "Check the network, or name a downloaded folder with --set backbone=FOLDER"
        ) from error
