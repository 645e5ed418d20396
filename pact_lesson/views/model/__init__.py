"""Turns Runs into a picture's rows, colours and words, for static.py and js/ to draw."""
