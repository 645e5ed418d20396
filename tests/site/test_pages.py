"""The pages to read, which need no Python."""

import re

import pytest
from browser.test_accessibility import violations

from pact_lesson import DeleteUsers, pact, simulate

pytestmark = pytest.mark.site


@pytest.fixture
def page(browser, url):
    context = browser.new_context(viewport={"width": 390, "height": 800})
    page, asked, errors = context.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    ours = re.compile(rf"data:|{re.escape(url)}($|index.html|read/)")
    assert ([each for each in asked if not ours.match(each)], errors) == ([], [])


def test_the_first_page_is_small_and_its_sliders_work(page, url, folder):
    files = ("index.html", "read/pact/first.js", "read/pact/page.css")
    assert sum((folder / name).stat().st_size for name in files) <= 1.5e6
    page.goto(url)
    for concurrency, interval in ((5, 1), (10, 1.25), (1, 0)):
        page.get_by_role("slider", name="concurrency").fill(str(concurrency))
        page.get_by_role("slider", name="interval").fill(str(interval))
        options = {"concurrency": concurrency, "interval": interval, "fail_fast": False}
        summary = simulate(pact, DeleteUsers(15, quota=5, latency=(0.2, 0.4)), **options).summary
        page.get_by_role("img", name=summary).wait_for()


def test_on_a_lessons_page_the_steps_and_a_replay_work_and_answers_are_folded(page, url):
    page.goto(url)
    page.get_by_role("link", name="Read the first lesson").click()
    steps = page.locator(".pact-steps").first
    steps.get_by_role("button", name="Next").click()
    assert "makes asyncio tasks" in steps.locator(".sentence.now").inner_text()
    answer = page.locator("details", has_text="Our solution").first
    assert not answer.locator("pre").is_visible()
    answer.locator("summary").click()
    assert 'await brew("tea")' in answer.locator("pre").inner_text()
    button = page.get_by_role("link", name="Run this in your browser")
    assert button.get_attribute("href") == "../lab/index.html?path=00_setup.ipynb"
    page.locator("footer a").click()
    page.locator(".pact-play").first.click()
    page.locator(".pact-headline", has_text="At ").first.wait_for()


def test_every_link_leads_somewhere_and_no_cell_has_failed(folder):
    pages = [folder / "index.html", *folder.glob("read/*.html")]
    assert len(pages) > 30
    for path in pages:
        text = path.read_text("utf-8")
        links = re.findall(r'href="(?!https?:|data:|#)([^"#?]*)', text)
        assert [link for link in links if not (path.parent / link).exists()] == []
        assert 'class="output error"' not in text, path.name


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize(
    "name", ["", "read/00_setup.html", "read/11_http.html", "read/04_throttling.html"]
)
def test_a_page_fits_a_phone_and_passes_the_accessibility_checker(page, url, name, theme):
    page.emulate_media(color_scheme=theme)
    page.goto(url + name)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert violations(page, "html") == []


def test_a_saved_run_is_one_file_that_replays(browser, tmp_path):
    async def named(tasks):
        await pact(tasks, 4, 1)

    named.__name__ = "</script><b>"
    run = simulate(named, DeleteUsers(8))
    run.save(tmp_path / "run.html")
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "run.html").as_uri())
    page.get_by_role("img", name=run.summary).wait_for()
    page.locator(".pact-play").press("Enter")  # in Firefox, a click this early may miss it
    page.locator(".pact-headline", has_text="At ").wait_for()
    assert set(asked) <= {page.url}  # Firefox doesn't report the file itself
    assert page.title() == "</script><b>"
    page.close()
