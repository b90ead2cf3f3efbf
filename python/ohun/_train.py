"""Training."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias

from . import _native
from ._model import Model, Path, limit_candle
from ._tag import Task

Lists: TypeAlias = Iterable[Iterable[str]]
Progress: TypeAlias = Callable[[int, int, float], object]


def train_restorer(
    text: Iterable[str],
    lang: Path | None = None,
    *,
    base: Model | Path | None = None,
    dev: Iterable[str] = (),
    foreign: Iterable[str] = (),
    engine: Literal["compact", "ngram"] = "compact",
    out: Path | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: object,
) -> Model:
    """Trains a restorer on lines of marked text, or adapts `base` to them.

    `lang` is a language or an orthography file. `settings` are those of a recipe, such as `epochs`,
    `learning_rate`, `seed` and `decoder`. Given `out`, which a transformer needs, the model is
    saved there and checkpoints are kept. `progress` is called after each epoch with its number,
    the number of epochs and the dev score.
    """
    settings["target"] = "restorer" if engine == "compact" else engine
    training = _training(lang, base, settings, out=out, overwrite=overwrite, progress=progress)
    return _trained(_native.train_restorer(text, dev, foreign, training), training)


def train_tagger(
    tokens: Lists,
    tags: Lists,
    lang: Path | None = None,
    *,
    base: Model | Path | None = None,
    dev: tuple[Lists, Lists] | None = None,
    task: Task | None = None,
    out: Path | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: object,
) -> Model:
    """Trains a tagger on each sentence's tokens and tags, from nothing, `base` or `encoders`.

    `dev` is the tokens and the tags of other sentences. The tags say which task it is, unless
    `task` does. The rest is as for `train_restorer`.
    """
    settings["target"] = "tagger"
    training = _training(lang, base, settings, out=out, overwrite=overwrite, progress=progress)
    return _trained(_native.train_tagger((tokens, tags), dev, task, training), training)


def _training(
    lang: Path | None, base: Model | Path | None, settings: dict[str, object], **rest: object
) -> dict[str, Any]:
    limit_candle()
    loaded = base._native if isinstance(base, Model) else None
    if loaded is None:
        settings["from"] = base
    request = {name.replace("_", "-"): _plain(value) for name, value in settings.items()}
    return {"request": request, "lang": _plain(lang), "base": loaded, **rest}


def _plain(value: object) -> object:
    """`value` with strings for its paths, and Python's own numbers for NumPy's."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if hasattr(value, "item") else value


def _trained(native: _native.Model | None, training: dict[str, Any]) -> Model:
    return Model.open(training["out"], training["lang"]) if native is None else Model(native)
