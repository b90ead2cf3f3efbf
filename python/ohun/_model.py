"""Models."""

import functools
import json
import os
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _native

Path: TypeAlias = str | os.PathLike[str]
_Call: TypeAlias = tuple[Callable[..., "Model"], tuple[Any, ...]]


class Model:
    """A model of any kind: built in, a file, a transformer, an endpoint, or what training has made.

    A model file is pickled whole, so that it reaches machines that do not have the file. Any other
    model is pickled as its name.
    """

    def __init__(self, native: _native.Model, reopen: _Call | None = None) -> None:
        """Use `Model.builtin` or `Model.open`."""
        self._loaded = native
        self._reopen = reopen
        self._pid = os.getpid()

    @staticmethod
    def builtin(lang: str) -> "Model":
        """The built-in model of a language, given by its code or its name."""
        return _builtin(lang)

    @staticmethod
    def open(path: Path, lang: str | None = None, **options: object) -> "Model":
        """Loads anything that `--model` takes, with its options. No code of it is run."""
        return _open(path, lang, options)

    def save(self, path: Path) -> None:
        """Writes a model file, which the command line reads too."""
        self._native.save(path)

    @property
    def card(self) -> dict[str, Any]:
        """A model file's language and tasks, what it learnt from, and how it scored."""
        return dict(json.loads(self._native.card()))

    @property
    def _native(self) -> _native.Model:
        """An endpoint's threads and connections do not survive a fork, so it is opened again."""
        if self._reopen and self._loaded.is_remote and self._pid != os.getpid():
            function, arguments = self._reopen
            self._loaded = function(*arguments)._native
            self._pid = os.getpid()
        return self._loaded

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reopen or (_from_bytes, (self._native.to_bytes(),))

    def __repr__(self) -> str:
        if not self._native.is_file:
            return f"<ohun.Model {self._native.name}>"
        card = self.card
        return f"<ohun.Model of {card['name']}: {', '.join(card['tasks'])}>"


@functools.lru_cache(maxsize=16)
def _builtin(lang: str) -> Model:
    return Model(_native.Model.builtin(lang), (Model.builtin, (lang,)))


def _open(name: Path, lang: str | None, options: dict[str, object]) -> Model:
    limit_candle()
    paths = {key: os.fspath(v) for key, v in options.items() if isinstance(v, os.PathLike)}
    native = _native.Model.open(name, lang, options | paths)
    return Model(native, None if native.is_file else (_open, (name, lang, options)))


def _from_bytes(data: bytes) -> Model:
    return Model(_native.Model.from_bytes(data))


def limit_candle() -> None:
    """candle's own threads would spin while ohun's need the cores."""
    os.environ["CANDLE_NUM_THREADS"] = "1"


def find_model(lang: str | None, model: Model | Path | None) -> Model:
    """`model`, which must be of `lang` if that is given, or else the built-in model of `lang`."""
    if model is None:
        if lang is None:
            raise TypeError("give a language or a model")
        return Model.builtin(lang)
    if not isinstance(model, Model):
        return Model.open(model, lang)
    if lang is not None:
        model._native.check_language(lang)
    return model
