"""Looks for a small edit of the attendee's function that passes, so that a hint is proved."""
