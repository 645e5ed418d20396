import gc

import pytest


@pytest.fixture(autouse=True, scope="module")
def few_objects():
    """Each verdict looks through all objects for coroutines, and pytest has a great many."""
    gc.freeze()
    yield
    gc.unfreeze()
