"""Our sentences as data. They are put into words last, in the reader's language, by gettext.

A template has named placeholders. Code never compares, searches or edits the translated words.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .catalogues import language


@dataclass(frozen=True, repr=False)
class Message:
    """`str(message)` gives its words. A value may be another Message, such as a name or a list."""

    template: str
    plural: str = ""  # the template for when the value `count` isn't 1
    id: str = ""  # gettext's context
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def translation(self, count: int = 1) -> str:
        """The template in the reader's language."""
        catalogue, one, many = language(), self.template, self.plural
        if self.id and many:
            return catalogue.npgettext(self.id, one, many, count)
        if self.id:
            return catalogue.pgettext(self.id, one)
        return catalogue.ngettext(one, many, count) if many else catalogue.gettext(one)

    def __str__(self) -> str:
        return self.translation(self.values["count"] if self.plural else 1).format_map(self.values)

    __repr__ = __str__

    def __format__(self, layout: str) -> str:
        return format(str(self), layout)


def say(template: str, /, *, id: str = "", **values: Any) -> Message:
    """Give the template as a literal, so that it can be collected for the translators.

    The first sentence of a checker's finding has an `id`, by which programs know that finding.
    An `id` also tells apart two equal templates that another language words differently.
    """
    return Message(template, "", id, values)


def say_counted(
    one: str, many: str = "", /, *, count: int = 1, id: str = "", **values: Any
) -> Message:
    """Leave out `many` if English has one form for any count. Another language may have several."""
    return Message(one, many or one, id, {"count": count, **values})


def filled(message: Message, **values: Any) -> Message:
    """The same template, with the values that weren't known when `message` was made."""
    return replace(message, values={**message.values, **values})


def listed(items: Iterable[object]) -> object:
    """As in "1, 2 and 3"."""
    *others, last = items
    if not others:
        return last
    joined: object = others[0]
    for item in others[1:]:
        joined = say("{first}, {second}", first=joined, second=item)
    return say("{others} and {last}", others=joined, last=last)


def paragraph(sentences: Iterable[Message | None]) -> str:
    return " ".join(str(each) for each in sentences if each)
