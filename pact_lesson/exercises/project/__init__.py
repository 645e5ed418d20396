"""The two projects: scripts that are judged by what the server sees."""
