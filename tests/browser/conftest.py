import pytest


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    from lab import jupyterlab  # needs Playwright, which the other tests do without

    with jupyterlab(tmp_path_factory.mktemp("lab")) as running:
        yield running
