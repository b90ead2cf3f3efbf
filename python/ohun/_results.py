"""What restorers and taggers give: the JSON of the command line, as dictionaries.

`start` and `end` slice the string that was given.
"""

import html
from typing import Any, TypedDict, cast


class Alternative(TypedDict):
    output: str
    confidence: float


class Syllable(TypedDict):
    text: str
    tone: str | None


class _Asked(TypedDict, total=False):
    syllables: list[Syllable]


class Word(Alternative, _Asked):
    start: int
    end: int
    input: str
    alternatives: list[Alternative]


class Restoration(TypedDict):
    text: str
    words: list[Word]


class Finding(TypedDict):
    start: int
    end: int
    word: str
    kind: str
    suggestions: list[Alternative]


class Entity(TypedDict):
    start: int
    end: int
    text: str
    label: str
    confidence: float


class Token(TypedDict):
    start: int
    end: int
    text: str
    pos: str | None


class Tagging(dict[str, Any]):
    """A text with its entities and tokens, by key or by attribute. A notebook highlights it."""

    __slots__ = ()

    @property
    def text(self) -> str:
        return cast(str, self["text"])

    @property
    def entities(self) -> list[Entity]:
        return cast(list[Entity], self["entities"])

    @property
    def tokens(self) -> list[Token]:
        return cast(list[Token], self["tokens"])

    def _repr_html_(self) -> str:
        parts, done = [], 0
        for entity in self.entities:
            parts.append(html.escape(self.text[done : entity["start"]]))
            label = f'<small style="opacity:.7"> {html.escape(entity["label"])}</small>'
            parts.append(f'<mark style="{_MARK}">{html.escape(entity["text"])}{label}</mark>')
            done = entity["end"]
        parts.append(html.escape(self.text[done:]))
        return f'<div dir="auto" class="{_NO_MATHS}" style="{_TEXT}">{"".join(parts)}</div>'


_MARK = "background:#6c8cf544;color:inherit;border-radius:.25em;padding:.1em .25em"
_TEXT = "white-space:pre-wrap;line-height:2"
# A notebook would otherwise typeset whatever stands between two dollar signs.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
