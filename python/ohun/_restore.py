"""Restoring marks."""

import functools
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from . import _native
from ._json import parse_all
from ._model import Model, Path, find_model
from ._options import Layout, RestoreOptions, with_lists
from ._results import Finding, Restoration

if TYPE_CHECKING:
    from typing_extensions import Unpack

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
        **options: "Unpack[RestoreOptions]",
    ) -> None:
        entries = (
            _native.read_text(lexicon)
            if isinstance(lexicon, str | os.PathLike)
            else "\n".join(lexicon)
        )
        self.__setstate__((find_model(lang, model), {"lexicon": entries, **options}))

    def __getstate__(self) -> tuple[Model, dict[str, object]]:
        return self.model, self._settings

    def __setstate__(self, state: tuple[Model, dict[str, object]]) -> None:
        self.model, self._settings = state
        self._build()

    def _build(self) -> None:
        options = dict(self._settings)
        lexicon = str(options.pop("lexicon"))
        self._built_from = self.model._native
        self._built = _native.Restorer(self._built_from, lexicon, options)

    @property
    def _native(self) -> _native.Restorer:
        if self._built_from is not self.model._native:
            self._build()
        return self._built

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

    @overload
    def check(self, text: str) -> list[Finding]: ...
    @overload
    def check(self, text: Iterable[str]) -> list[list[Finding]]: ...
    def check(self, text: Iterable[str]) -> Any:
        """The words of marked text whose marks are missing, impossible or probably wrong."""
        findings = parse_all(self._native.check(text))
        return findings[0] if isinstance(text, str) else findings

    def restore_document(self, file: Path | bytes, **layout: "Unpack[Layout]") -> bytes:
        """The bytes of a document with its marks. The file itself is not changed."""
        return self._native.restore_document(file, with_lists(layout))

    def check_document(
        self, file: Path | bytes, **layout: "Unpack[Layout]"
    ) -> list[dict[str, Any]]:
        """The findings of a document, each with its line and column."""
        return list(parse_all([self._native.check_document(file, with_lists(layout))])[0])


@overload
def restore(text: str, lang: str = "yor") -> str: ...
@overload
def restore(text: Iterable[str], lang: str = "yor") -> list[str]: ...
def restore(text: Iterable[str], lang: str = "yor") -> str | list[str]:
    """A string, or each of many, with the marks that the language's built-in model gives it."""
    return _builtin(lang).restore(text)


@overload
def check(text: str, lang: str = "yor") -> list[Finding]: ...
@overload
def check(text: Iterable[str], lang: str = "yor") -> list[list[Finding]]: ...
def check(text: Iterable[str], lang: str = "yor") -> Any:
    """The doubtful marks of a string, or of each of many, by the language's built-in model."""
    return _builtin(lang).check(text)


_builtin = functools.lru_cache(maxsize=16)(Restorer)
