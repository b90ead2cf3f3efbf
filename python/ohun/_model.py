"""Stored models."""

import functools
import json
import os
from typing import Any, TypeAlias

from . import _native

Path: TypeAlias = str | os.PathLike[str]


class Model:
    """A built-in model, a model file, or what training has made.

    A built-in model is pickled as its name. Any other is pickled whole, so that it reaches machines
    that do not have its file.
    """

    def __init__(self, native: _native.Model, builtin: str | None = None) -> None:
        """Use `Model.builtin` or `Model.open`."""
        self._native = native
        self._builtin = builtin

    @staticmethod
    def builtin(lang: str) -> "Model":
        """The built-in model of a language, given by its code or its name."""
        return _builtin(lang)

    @staticmethod
    def open(path: Path) -> "Model":
        """Reads a model file. This runs no code from it."""
        return Model(_native.Model.open(path))

    def save(self, path: Path) -> None:
        """Writes a file that the command line reads too."""
        self._native.save(path)

    @property
    def card(self) -> dict[str, Any]:
        """The model's language and tasks, what it learnt from, and how it scored."""
        return dict(json.loads(self._native.card()))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._builtin is not None:
            return Model.builtin, (self._builtin,)
        return _from_bytes, (self._native.to_bytes(),)

    def __repr__(self) -> str:
        card = self.card
        return f"<ohun.Model of {card['name']}: {', '.join(card['tasks'])}>"


@functools.lru_cache(maxsize=16)
def _builtin(lang: str) -> Model:
    return Model(_native.Model.builtin(lang), lang)


def _from_bytes(data: bytes) -> Model:
    return Model(_native.Model.from_bytes(data))


def find_model(lang: str | None, model: Model | Path | None) -> Model:
    """`model`, which must be of `lang` if that is given, or else the built-in model of `lang`."""
    if model is None:
        if lang is None:
            raise TypeError("give a language or a model")
        return Model.builtin(lang)
    found = model if isinstance(model, Model) else Model.open(model)
    if lang is not None:
        found._native.check_language(lang)
    return found
