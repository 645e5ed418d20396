"""The link under a failing verdict, with which an attendee asks the instructor for help."""

from html import escape

from IPython.display import display

from ..i18n import say
from .membership import MEMBERSHIP, Membership
from .store import attendee_store


def show_help_link() -> None:
    """For an attendee who has joined a room."""
    if room := Membership.read(attendee_store().peek(MEMBERSHIP)):
        words = say("Ask the instructor for help")
        link = f'<a href="{escape(room.help_link)}" target="_blank" rel="noopener">{words}</a>'
        display({"text/html": link, "text/plain": room.help_link}, raw=True)
