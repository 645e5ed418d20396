"""Slips of the language, explained the same way in every exercise, at the attendee's line."""
