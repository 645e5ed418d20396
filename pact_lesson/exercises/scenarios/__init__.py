"""Services in which every duration and failure is set, so that a mistake has one reading."""
