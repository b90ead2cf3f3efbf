"""What needs no model: stripping, normalising and scoring."""

import functools
import json
import os
from collections.abc import Iterable
from typing import Any, overload

from . import _native
from ._model import Path
from ._tag import Task

_builtin = functools.lru_cache(maxsize=16)(_native.Orthography)


def find_orthography(lang: Path) -> _native.Orthography:
    """A file is read each time, since its writer may be editing it."""
    name = os.fspath(lang)
    return _native.Orthography(name) if "." in name else _builtin(name)


@overload
def strip(
    text: str, lang: Path = "yor", *, tones_only: bool = False, plain: bool = False
) -> str: ...
@overload
def strip(
    text: Iterable[str], lang: Path = "yor", *, tones_only: bool = False, plain: bool = False
) -> list[str]: ...
def strip(
    text: Iterable[str], lang: Path = "yor", *, tones_only: bool = False, plain: bool = False
) -> str | list[str]:
    """Removes marks, or only tones. `plain` also replaces letters such as Fon ɖ, ɛ and ɔ."""
    stripped = find_orthography(lang).strip(text, {"tones_only": tones_only, "plain": plain})
    return stripped[0] if isinstance(text, str) else stripped


@overload
def normalize(text: str, lang: Path = "yor") -> str: ...
@overload
def normalize(text: Iterable[str], lang: Path = "yor") -> list[str]: ...
def normalize(text: Iterable[str], lang: Path = "yor") -> str | list[str]:
    """Gives each marked letter one encoding."""
    normalized = find_orthography(lang).normalize(text)
    return normalized[0] if isinstance(text, str) else normalized


def score_marks(
    reference: Iterable[str], hypothesis: Iterable[str], lang: Path = "yor"
) -> dict[str, Any]:
    """The scores of `ohun score marks`, for two strings or two lists of them, as jiwer takes."""
    return dict(json.loads(find_orthography(lang).score_marks(reference, hypothesis)))


def score_tags(
    y_true: Iterable[Iterable[str]],
    y_pred: Iterable[Iterable[str]],
    *,
    task: Task | None = None,
    strict: bool = False,
) -> dict[str, Any]:
    """The scores of `ohun score tags`, for two lists of each sentence's tags, as seqeval takes.

    Tags that look like spans are scored as spans, unless `task` says otherwise.
    """
    return dict(json.loads(_native.score_tags(y_true, y_pred, task, strict)))
