"""Training compact models."""

import os
from collections.abc import Callable, Iterable
from typing import TypeAlias

from . import _native
from ._model import Model, Path, find_model
from ._tag import Task

Lists: TypeAlias = Iterable[Iterable[str]]
Progress: TypeAlias = Callable[[int, int, float], object]


def limit_candle() -> None:
    """candle's own threads would spin while ohun's need the cores."""
    os.environ["CANDLE_NUM_THREADS"] = "1"


def train_restorer(
    text: Iterable[str],
    lang: Path | None = None,
    *,
    base: Model | None = None,
    dev: Iterable[str] = (),
    foreign: Iterable[str] = (),
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Model:
    """Trains a restorer on lines of marked text, or adapts `base` to them.

    `lang` is a language or an orthography file. `progress` is called after each epoch with its
    number, the number of epochs and the dev score. The rest is as for `ohun train restorer`.
    """
    training = _training(
        lang, base, epochs=epochs, learning_rate=learning_rate, seed=seed, progress=progress
    )
    return Model(_native.train_restorer(text, dev, foreign, training))


def train_tagger(
    tokens: Lists,
    tags: Lists,
    lang: Path | None = None,
    *,
    base: Model | None = None,
    dev: tuple[Lists, Lists] | None = None,
    task: Task | None = None,
    mixed: bool = True,
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Model:
    """Trains a tagger on each sentence's tokens and tags, from nothing or from `base`.

    `dev` is the tokens and the tags of other sentences. The tags say which task it is, unless
    `task` does. The rest is as for `train_restorer` and `ohun train tagger`.
    """
    training = _training(
        lang, base, epochs=epochs, learning_rate=learning_rate, seed=seed, progress=progress
    )
    return Model(_native.train_tagger((tokens, tags), dev, task, mixed, training))


def _training(lang: Path | None, base: Model | None, **settings: object) -> dict[str, object]:
    limit_candle()
    name = None if lang is None else os.fspath(lang)
    native = None if base is None else find_model(name, base)._native
    return {"lang": name, "base": native, **settings}
