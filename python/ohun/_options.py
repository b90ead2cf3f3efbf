"""The types of keyword options, for type checkers. Rust defines and checks them."""

from collections.abc import Mapping, Sequence
from typing import TypedDict


class RestoreOptions(TypedDict, total=False):
    dots_only: bool
    no_case_endings: bool
    pausal: bool
    min_confidence: float
    syllables: bool
    respell: bool


class Layout(TypedDict, total=False):
    column: str | Sequence[str]
    all_columns: bool
    field: str | Sequence[str]
    all_fields: bool
    paragraphs: bool
    input_format: str
    encoding: str


def with_lists(layout: Mapping[str, object]) -> dict[str, object]:
    """`layout` with a list for a column or a field that is given alone."""
    return {
        name: [str(value)]
        if name in ("column", "field") and isinstance(value, str | int)
        else value
        for name, value in layout.items()
    }
