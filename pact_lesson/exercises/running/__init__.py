"""Runs an attendee's function on one case: safely, quietly, and noting what it does."""
