"""One module per corpus format, and the functions that get corpora in and out."""

from mgcrs_data.formats.conversion import convert, convert_to_file
from mgcrs_data.formats.exports import EXPORTS, export
from mgcrs_data.formats.registry import FORMATS

__all__ = ["EXPORTS", "FORMATS", "convert", "convert_to_file", "export"]
