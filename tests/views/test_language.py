"""In a made-up language, any English that is left must be a name from the code."""

import asyncio
import re
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import ipywidgets
import pytest
from matplotlib.text import Text as Drawn
from pseudo import english_in, pseudo_language

from pact_lesson import (
    DeleteUsers,
    InsertRows,
    LearnedRate,
    Limit,
    ProcessFile,
    QuotaExceeded,
    Rate,
    Recording,
    Retry,
    Scenario,
    SendInvoices,
    Summarise,
    across_seeds,
    pact,
    pool,
    run_virtual,
    simulate,
)
from pact_lesson.views import bracket, compare, console, explore, live, step_through, timeline
from pact_lesson.views.stories import STORIES
from pact_lesson.views.talk import PRESETS

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")  # matplotlib's font has no wide letters
# The parts of a scene that hold ids or colours.
NOT_WORDS = {"style", "statuses", "subject", "shape", "mark", "light", "dark", "pages"}


@pytest.fixture(autouse=True)
def pseudo():
    with pseudo_language():
        yield


def strings(part, skipped=NOT_WORDS):
    if isinstance(part, dict):
        part = [value for name, value in part.items() if name not in skipped]
    if isinstance(part, list | tuple):
        return [text for each in part for text in strings(each, skipped)]
    return [re.sub(r"\{\w+(:[^}]*)?\}", "", part)] if isinstance(part, str) else []


def english(texts, *runs):
    """Strategies, Rates and errors have names from the code, and a service speaks English."""
    text = "\n".join(texts)
    assert re.search("[\uff21-\uff5a]", text)
    code = [f"{run.name} {run.details.error} {[rate.name for rate in run.slots]}" for run in runs]
    return english_in(text) - english_in(" ".join(code))


def drawn(figure):
    figure.agg.draw()
    return [figure.alt, *(each.get_text() for each in figure.findobj(Drawn))]


def controls(widget):
    if isinstance(widget, ipywidgets.Box):
        return [text for child in widget.children for text in controls(child)]
    labels = [label for label, _ in getattr(widget, "options", ())]
    return [getattr(widget, "description", ""), getattr(widget, "tooltip", "") or "", *labels]


async def leaves(tasks):
    asyncio.gather(*(task() for task in tasks))


async def left_open(db):
    await db.connect()


async def recorded():
    async with Recording(quota=2, per=3600) as recording:
        with suppress(KeyError), recording.call(1):
            raise KeyError(1)
    return recording.run


def flood(scenario, **options):
    return lambda: simulate(pool, scenario, **{"concurrency": 30, "fail_fast": False, **options})


RUNS = {
    "gave up": lambda: simulate(pact, DeleteUsers(40, failing=[1], transit=0.1), concurrency=20),
    "returned early": lambda: simulate(leaves, DeleteUsers(3)),
    "retried": flood(DeleteUsers(30, rival=3), rate=Rate(20), retry=Retry(QuotaExceeded)),
    "learned": flood(DeleteUsers(30, per=60, change=(9, 5)), rate=LearnedRate(QuotaExceeded)),
    "fixed": flood(DeleteUsers(30, window="fixed")),
    "bucket": flood(DeleteUsers(30, window="token-bucket")),
    "unconfirmed": flood(DeleteUsers(3), timeout=0.01),
    "rows": flood(InsertRows(30, max_open=5)),
    "left open": lambda: simulate(left_open, InsertRows(3)),
    "file": flood(ProcessFile(30)),
    "invoices": flood(SendInvoices(60)),
    "summaries": flood(Summarise(9)),
}


@pytest.mark.parametrize("name", RUNS)
def test_summaries_pictures_and_scenes(name):
    run = RUNS[name]()
    view = live(run)
    texts = [
        run.summary,
        run.verb,
        compare(run, run).table,
        *strings([view.scene, view.theme_payload]),
    ]
    texts += drawn(timeline(run)) + drawn(timeline(run, by="worker", until=0.1, window_at=0.05))
    assert english(texts, run) == set()


def test_a_recording_seeds_and_a_scoreboard():
    run = run_virtual(recorded())
    board = compare(simulate(pact, DeleteUsers(3)), simulate(pact, ProcessFile(3)))
    texts = [run.name, run.headline, str(run.load.label), board.table, *drawn(board.figure)]
    texts += [repr(across_seeds(pact, seeds=2, concurrency=n)) for n in (1, 100)]
    assert english(texts) == {"pact", "DeleteUsers", "ProcessFile"}


def test_an_instructors_own_words_are_shown_as_they_are():
    @dataclass(frozen=True)
    class Printers(Scenario):
        verb = "printed"

        def tasks(self):
            return []

        def report(self, duration):
            return super().report(duration)._replace(remarks=("jammed",))

    run = simulate(pact, Printers())
    assert (run.verb, run.remarks) == ("printed", ("jammed",))
    assert english([run.summary, *drawn(timeline(run))]) == {"pact", "printed", "jammed"}


def test_both_pictures_of_a_search(monkeypatch):
    search = Limit(6.5, [(11, False), (6.5, True)]), 2, 20, [1, 2]
    assert english(drawn(bracket(*search))) == set()
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    svg = bracket(*search)._repr_html_()
    assert english(re.findall(r'(?:>|aria-label=")([^<"]+)', svg)) == set()


def test_the_explorers_controls_are_named_after_the_code():
    widget = explore(pact)
    widget.new_seed.click()
    assert english(controls(widget)) == {"concurrency", "interval", "fail", "fast"}


def test_the_consoles_controls_stories_and_presets():
    widget = console()
    for name in [*PRESETS, *STORIES]:
        if name in PRESETS:
            widget.presets[name].click()
        else:
            widget.story.value = name
        assert english([*controls(widget), *(run.name for run in widget.runs)]) == set()
        assert english(strings({**widget.view.scene, "code": []}), *widget.runs) == set()


async def nap(seconds):
    await asyncio.sleep(seconds)
    return seconds


async def fails():
    try:
        time.sleep(1)
        await 1
    finally:
        print(1)


async def busy():
    naps = [asyncio.create_task(nap(n)) for n in range(5)]
    nap(9)
    with suppress(TimeoutError):
        async with asyncio.timeout(0.5):
            await nap(1)
    asyncio.create_task(fails())  # noqa: RUF006
    await naps[3]
    await pool(DeleteUsers(2).tasks(), 1, rate=Rate(1))
    asyncio.gather(nap(9))


async def stuck():
    await asyncio.gather(asyncio.Semaphore(0).acquire(), asyncio.Queue().get())


async def endless():
    while True:
        await nap(1)


@pytest.mark.parametrize("main", [busy, fails, stuck, endless])
def test_the_steps(main):
    stepper = step_through(main())
    # The widget shows the user's code, and uses `kind` and `state` as ids.
    texts = strings(stepper.recording, {"source", "names", "name", "kind", "state"})
    assert english(texts) == set()
    code = english_in("\n".join(texts + list(stepper.steps.source)).replace("`", " "))
    assert english([repr(stepper)]) <= code
