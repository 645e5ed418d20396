"""A clock that never waits, and the guard that ends endless code on it."""
