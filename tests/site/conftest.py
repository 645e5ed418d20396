"""The imports are inside the fixtures because they need Playwright, and other tests don't."""

from urllib.parse import urljoin

import pytest

from pact_lesson.cli import main


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("www") / "workshop"
    main(["site", str(folder)])
    return folder


@pytest.fixture(scope="session")
def url(folder):
    from lite import served

    with served(folder) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    from lab import launch
    from lite import ONLY_OURS
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch(playwright, ONLY_OURS)


@pytest.fixture
def lite(browser, url):
    from lite import Lite

    lite = Lite(browser, url)
    yield lite
    lite.page.context.close()
    assert any(request.endswith(".whl") for request in lite.requests)  # the worker's are seen
    ours = (urljoin(lite.url, "/"), "blob:", "data:", "attachment:")
    assert [request for request in lite.requests if not request.startswith(ours)] == []
