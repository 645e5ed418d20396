"""Runs -> what a picture shows: its rows, colours and words. The painters only place them."""
