"""Finding names and parts of speech."""

import functools
from collections.abc import Iterable
from typing import Literal, TypeAlias, overload

from . import _native
from ._json import parse_all
from ._model import Model, Path, find_model
from ._results import Tagging

Task: TypeAlias = Literal["ner", "pos"]


class Tagger:
    """Tags text. It can be shared between threads, pickled, and used after a fork.

    It does all the tasks of its model, unless `task` names one.
    """

    def __init__(
        self,
        lang: str | None = None,
        *,
        model: Model | Path | None = None,
        task: Task | None = None,
    ) -> None:
        self.__setstate__((find_model(lang, model), task))

    def __getstate__(self) -> tuple[Model, Task | None]:
        return self.model, self.task

    def __setstate__(self, state: tuple[Model, Task | None]) -> None:
        self.model, self.task = state
        self._native = _native.Tagger(self.model._native, self.task)

    @overload
    def tag(self, text: str) -> Tagging: ...
    @overload
    def tag(self, text: Iterable[str]) -> list[Tagging]: ...
    def tag(self, text: Iterable[str]) -> Tagging | list[Tagging]:
        """Tags a string of raw text, or each of many."""
        taggings = _taggings(self._native.tag(text))
        return taggings[0] if isinstance(text, str) else taggings

    __call__ = tag

    def tag_tokens(self, sentences: Iterable[Iterable[str]]) -> list[Tagging]:
        """Tags pre-tokenized sentences. Each one's text is its tokens, joined by spaces."""
        return _taggings(self._native.tag_tokens(sentences))


def _taggings(results: list[str]) -> list[Tagging]:
    return [Tagging(result) for result in parse_all(results)]


@overload
def tag(text: str, lang: str = "yor", *, task: Task | None = None) -> Tagging: ...
@overload
def tag(text: Iterable[str], lang: str = "yor", *, task: Task | None = None) -> list[Tagging]: ...
def tag(
    text: Iterable[str], lang: str = "yor", *, task: Task | None = None
) -> Tagging | list[Tagging]:
    """Tags a string, or each of many, with the language's built-in model."""
    return _builtin(lang, task=task).tag(text)


_builtin = functools.lru_cache(maxsize=16)(Tagger)
