"""Restores the diacritics of Yorùbá, Igbo, Fon and Arabic, and tags text with or without them.

>>> import ohun
>>> ohun.restore("Awon omo naa ti lo si ile", lang="yor")
'Àwọn ọmọ náà ti lọ sí ilé'
"""

from ._documents import document_text, normalize_document, strip_document
from ._model import Model
from ._native import VERSION as __version__
from ._restore import Restorer, check, restore
from ._results import Alternative, Entity, Finding, Restoration, Syllable, Tagging, Token, Word
from ._tag import Tagger, tag
from ._text import normalize, score_marks, score_tags, strip
from ._train import train_restorer, train_tagger

__all__ = [
    "Alternative",
    "Entity",
    "Finding",
    "Model",
    "Restoration",
    "Restorer",
    "Syllable",
    "Tagger",
    "Tagging",
    "Token",
    "Word",
    "__version__",
    "check",
    "document_text",
    "normalize",
    "normalize_document",
    "restore",
    "score_marks",
    "score_tags",
    "strip",
    "strip_document",
    "tag",
    "train_restorer",
    "train_tagger",
]
