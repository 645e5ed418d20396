"""A class's server: the site, the board, and the practice API on one quota.

These names are the attendee's side. The instructor's is the command `pact-lesson room`.
"""

from .attendee import join, leave, play, play_alone

__all__ = ["join", "leave", "play", "play_alone"]
