"""The translations that there are, and the one that is in use."""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

LOCALE = Path(__file__).with_name("locale")
_language = NullTranslations()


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
