"""Restoring marks."""

import functools
import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, overload

from . import _native
from ._json import parse_all
from ._model import Model, Path, find_model
from ._results import Finding, Restoration

Spans: TypeAlias = Sequence[tuple[int, int]]


class Restorer:
    """Puts marks back. It can be shared between threads, pickled, and used after a fork.

    The options are those of `ohun restore`. `lexicon` is a house lexicon's file, or its lines.
    """

    def __init__(
        self,
        lang: str | None = None,
        *,
        model: Model | Path | None = None,
        lexicon: Path | Iterable[str] = (),
        dots_only: bool = False,
        no_case_endings: bool = False,
        pausal: bool = False,
        min_confidence: float = 0.0,
        syllables: bool = False,
    ) -> None:
        settings = {
            "lexicon": _native.read_text(lexicon)
            if isinstance(lexicon, str | os.PathLike)
            else "\n".join(lexicon),
            "dots_only": dots_only,
            "no_case_endings": no_case_endings,
            "pausal": pausal,
            "min_confidence": min_confidence,
            "syllables": syllables,
        }
        self.__setstate__((find_model(lang, model), settings))

    def __getstate__(self) -> tuple[Model, dict[str, object]]:
        return self.model, self._settings

    def __setstate__(self, state: tuple[Model, dict[str, object]]) -> None:
        self.model, self._settings = state
        self._native = _native.Restorer(self.model._native, self._settings)

    @overload
    def restore(self, text: str) -> str: ...
    @overload
    def restore(self, text: Iterable[str]) -> list[str]: ...
    def restore(self, text: Iterable[str]) -> str | list[str]:
        """A string, or each of many, with its marks. Nothing but marks changes."""
        restored = self._native.restore(text)
        return restored[0] if isinstance(text, str) else restored

    __call__ = restore

    @overload
    def annotate(self, text: str, pins: Spans | None = None) -> Restoration: ...
    @overload
    def annotate(
        self, text: Iterable[str], pins: Sequence[Spans] | None = None
    ) -> list[Restoration]: ...
    def annotate(self, text: Iterable[str], pins: Sequence[object] | None = None) -> Any:
        """Restores, and gives each word's offsets, confidence and alternatives.

        Each of `pins` is the start and the end of a span that stays as it is typed. Many texts have
        a list of pins each.
        """
        if isinstance(text, str):
            return parse_all(self._native.annotate(text, [pins or []]))[0]
        return parse_all(self._native.annotate(text, pins))

    def check(self, text: str) -> list[Finding]:
        """The words of marked text whose marks are missing, impossible or probably wrong."""
        return list(parse_all([self._native.check(text)])[0])


@overload
def restore(text: str, lang: str = "yor") -> str: ...
@overload
def restore(text: Iterable[str], lang: str = "yor") -> list[str]: ...
def restore(text: Iterable[str], lang: str = "yor") -> str | list[str]:
    """A string, or each of many, with the marks that the language's built-in model gives it."""
    return _builtin(lang).restore(text)


_builtin = functools.lru_cache(maxsize=16)(Restorer)
