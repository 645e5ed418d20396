"""The last project: a script that ships every order, judged by what the server sees."""
