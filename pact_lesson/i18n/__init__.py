"""Every word that an attendee reads, in their language."""

from .catalogues import LOCALE, catalogue, language, language_code, languages, speak
from .messages import Message, filled, listed, paragraph, say, say_counted

__all__ = [
    "LOCALE", "Message", "catalogue", "filled", "language", "language_code", "languages", "listed",
    "paragraph", "say", "say_counted", "speak",
]  # fmt: skip
