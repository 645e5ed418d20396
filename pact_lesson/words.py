"""Our sentences as data. Words are made last, in the reader's language, by gettext.

A template is a whole sentence or a whole label, with named placeholders. Code never joins,
compares, searches or edits the words. It looks at a Text's `id` and `values`.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path
from typing import Any

LOCALE = Path(__file__).with_name("locale")
_language = NullTranslations()


@dataclass(frozen=True, repr=False)
class Text:
    """`str(text)` gives its words. A value may be another Text, such as a name or a list."""

    id: str  # gettext's context
    template: str
    plural: str = ""  # the template for when the value `count` isn't 1
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        if self.plural:
            words = _language.npgettext(self.id, self.template, self.plural, self.values["count"])
        else:
            words = _language.pgettext(self.id, self.template)
        return words.format_map(self.values)

    __repr__ = __str__

    def __format__(self, layout: str) -> str:
        return format(str(self), layout)


def say(id: str, template: str, /, **values: Any) -> Text:
    """Give the id and the template as literals, so that xgettext finds them."""
    return Text(id, template, "", values)


def say_counted(id: str, one: str, many: str, /, *, count: int, **values: Any) -> Text:
    return Text(id, one, many, {"count": count, **values})


def filled(text: Text, **values: Any) -> Text:
    """The same template, with the values that weren't known when `text` was made."""
    return replace(text, values={**text.values, **values})


def languages() -> list[str]:
    return ["en", *sorted(path.parent.name for path in LOCALE.glob("*/messages.po"))]


@cache
def catalogue(language: str, domain: str) -> NullTranslations:
    if language not in languages():
        raise ValueError(f"There is no language {language!r}. There are: {', '.join(languages())}.")
    if language == "en":
        return NullTranslations()

    import polib  # here, so that `import pact_lesson` needs only the standard library

    return GNUTranslations(BytesIO(polib.pofile(LOCALE / language / f"{domain}.po").to_binary()))


def speak(language: str | NullTranslations) -> None:
    """Use this language, such as "es", for verdicts, pictures and widgets from now on."""
    global _language
    _language = catalogue(language, "messages") if isinstance(language, str) else language


def language() -> NullTranslations:
    return _language


def language_code() -> str:
    return _language.info().get("language", "en")


def listed(items: Iterable[object]) -> object:
    """As in "1, 2 and 3"."""
    *others, last = items
    if not others:
        return last
    joined: object = others[0]
    for item in others[1:]:
        joined = say("list-comma", "{first}, {second}", first=joined, second=item)
    return say("list-and", "{others} and {last}", others=joined, last=last)


def paragraph(sentences: Iterable[Text | None]) -> str:
    return " ".join(str(each) for each in sentences if each)


def steady(code: str) -> str:
    """A `repr` without the addresses, paths and task numbers that change from run to run."""
    return re.sub(
        r" at 0x[0-9a-fA-F]+| name='Task-\d+'|,? (?:running|defined|created) at [^>]+:\d+", "", code
    )
