"""A made-up language without one plain letter, in which any English that is left over shows."""

import re
from contextlib import contextmanager
from gettext import NullTranslations

from pact_lesson import i18n

KEPT = r"\{[^}]*\}|`[^`]*`"  # placeholders, and code
FULL_WIDTH = 0xFEE0  # from a letter of ASCII to its wide form


def _translated(template):
    return re.sub(
        f"({KEPT})|[A-Za-z]", lambda found: found[1] or chr(ord(found[0]) + FULL_WIDTH), template
    )


class Pseudo(NullTranslations):
    def gettext(self, message):
        return _translated(message)

    def pgettext(self, context, message):
        return _translated(message)

    def ngettext(self, one, many, count):
        return _translated(one if count == 1 else many)

    def npgettext(self, context, one, many, count):
        return _translated(one if count == 1 else many)


@contextmanager
def pseudo_language():
    usual = i18n.language()
    i18n.speak(Pseudo())
    try:
        yield
    finally:
        i18n.speak(usual)


def english_in(text):
    """The words of two or more plain letters that aren't between backticks."""
    return set(re.findall("[A-Za-z]{2,}", re.sub("`[^`]*`", "", text)))
