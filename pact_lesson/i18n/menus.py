"""JupyterLab's own menus, in the course's language."""

from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import polib

from .catalogues import LOCALE


def pack_for(language: str) -> str | None:
    """The name of JupyterLab's language pack, such as "es_ES", if one is installed."""
    packs = (pack.name for pack in entry_points(group="jupyterlab.languagepack"))
    return next((pack for pack in packs if pack.startswith(f"{language}_")), None)


def menu_settings(language: str) -> dict[str, Any]:
    pack = pack_for(language)
    return {"@jupyterlab/translation-extension:plugin": {"locale": pack}} if pack else {}


def fill_gaps(pack: dict[str, Any], language: str) -> None:
    """A pack may be half finished. The Spanish one lacks even the names of three menus."""
    ours = LOCALE / language / "jupyterlab.po"
    for entry in polib.pofile(ours) if ours.exists() else ():
        if entry.msgctxt == "everywhere":  # the lessons have another word than the pack has
            for domain in pack.values():
                for words in filter(lambda each: isinstance(each, list), domain.values()):
                    words[:] = [each.replace(entry.msgid, entry.msgstr) for each in words]
        else:
            words = list(entry.msgstr_plural.values()) or [entry.msgstr]
            pack["jupyterlab"][entry.msgid_with_context] = words


def fill_gaps_in_this_server(language: str) -> None:
    """JupyterLab's own way to add words raises, since the Spanish pack has no version number."""
    try:
        handler: Any = import_module("jupyterlab_server.translations_handler")
        usual = handler.get_language_pack
    except (ImportError, AttributeError):  # JupyterLab has changed, so the gaps stay in English
        return

    def get_language_pack(name: str) -> tuple[dict[str, Any], str]:
        pack, message = usual(name)
        if name == pack_for(language):
            fill_gaps(pack, language)
        return pack, message

    handler.get_language_pack = get_language_pack
