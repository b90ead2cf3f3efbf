"""Documents, where no model is needed. Each is a path or bytes, and no file is ever changed."""

from typing import TYPE_CHECKING

from . import _native
from ._model import Path
from ._options import Layout, with_lists
from ._text import find_orthography

if TYPE_CHECKING:
    from typing_extensions import Unpack


def document_text(file: Path | bytes, lang: Path | None = None, **layout: "Unpack[Layout]") -> str:
    """A document's running text, with a paragraph on each line.

    Given `lang`, text that is declared to be in another language is left out.
    """
    orthography = None if lang is None else find_orthography(lang)
    return _native.document_text(file, with_lists(layout), orthography)


def strip_document(
    file: Path | bytes,
    lang: Path = "yor",
    *,
    tones_only: bool = False,
    plain: bool = False,
    **layout: "Unpack[Layout]",
) -> bytes:
    """The bytes of a document without its marks."""
    options = {"tones_only": tones_only, "plain": plain}
    return find_orthography(lang).strip_document(file, with_lists(layout), options)


def normalize_document(file: Path | bytes, lang: Path = "yor", **layout: "Unpack[Layout]") -> bytes:
    """The bytes of a document with one encoding for each marked letter."""
    return find_orthography(lang).normalize_document(file, with_lists(layout))
