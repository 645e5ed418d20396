"""Messages as translated templates, whose blanks JavaScript fills in."""

from dataclasses import replace
from functools import lru_cache
from gettext import NullTranslations
from typing import Any

from .catalogues import language
from .messages import Message, filled


class _Blank(int):
    """A value that prints as its own placeholder. As a count, it still picks a plural form."""

    name = "count"

    def __format__(self, layout: str) -> str:
        return f"{{{self.name}:{layout}}}" if layout else f"{{{self.name}}}"


class _WithBlanks(dict[str, Any]):
    def __missing__(self, name: str) -> _Blank:
        blank = _Blank()
        blank.name = name
        return blank


def template(text: Message) -> str:
    """The words, with a placeholder left for each value that `text` lacks."""
    return str(replace(text, values=_WithBlanks(text.values)))


def for_any_count(text: Message) -> str | dict[str, object]:
    """A template whose `count` the browser gives, with all of its plural forms."""
    if not text.plural:
        return template(text)
    examples, picks = _plurals(language(), replace(text, values={}))
    return {"forms": [template(filled(text, count=_Blank(n))) for n in examples], "picks": picks}


@lru_cache(maxsize=256)
def _plurals(catalogue: NullTranslations, text: Message) -> tuple[list[int], str]:
    """An example count for each plural form, and a digit for each count to 199 naming its form.

    From 100 on, gettext's plural rules depend only on a count's last two digits. The
    `catalogue` is an argument only so that each language has its own entry in the cache.
    """
    found = [text.translation(count) for count in range(200)]
    forms = list(dict.fromkeys(found))
    return [found.index(form) for form in forms], "".join(str(forms.index(f)) for f in found)
