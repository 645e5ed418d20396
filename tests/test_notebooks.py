"""What nbval can't see: that cells agree with the package, and the files are fit to ship."""

import ast
import asyncio
import json
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from inspect import signature
from itertools import pairwise, takewhile
from random import Random
from statistics import mean
from threading import Timer
from types import SimpleNamespace

import minutes
import nbformat
import pytest
from exercises.answers import run_cell
from helpers import NOTEBOOKS, ROOT, cells, defined_in, prose
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

import pact_lesson
from pact_lesson import DeleteUsers, QuotaExceeded, Rate, Retry, across_seeds, pact, pool, simulate
from pact_lesson.course.files import Course, sources_of
from pact_lesson.course.handout import hand_out
from pact_lesson.course.outline import outline
from pact_lesson.exercises import check, ours

COURSE = outline(NOTEBOOKS)
CORE = [lesson for lesson in COURSE if lesson.is_core]
LESSONS = [lesson for lesson in COURSE if lesson.minutes and "more_exercises" not in lesson.file]
BUILT = [("02", "series"), ("03", "batched"), ("04", "throttled"), ("06", "pact"), ("07", "pool")]


@pytest.mark.parametrize(("notebook", "name"), BUILT)
def test_a_lessons_answer_behaves_as_the_librarys_function(notebook, name):
    theirs = ours(name)
    verdict = check(name, getattr(pact_lesson, name))
    assert verdict.passed, verdict.message
    for seed in range(20):
        dice = Random(seed)
        failing = dice.sample(range(30), dice.randint(0, 3)) if notebook >= "06" else ()
        api = DeleteUsers(30, quota=99, failing=failing, seed=seed)
        drawn = {
            "concurrency": dice.randint(1, 9),
            "interval": dice.random(),
            "fail_fast": seed % 2,
        }
        options = {
            key: value for key, value in drawn.items() if key in signature(theirs).parameters
        }
        cell, library = (simulate(f, api, **options) for f in (theirs, getattr(pact_lesson, name)))
        # Which asyncio.Task made a call, and when it took it, is each one's own affair.
        assert replace(cell, taken=(), details=library.details) == replace(library, taken=())


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_saved_run_and_clean(path):
    code = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    for cell, output in ((each, output) for each in code for output in each["outputs"]):
        assert output["output_type"] != "error"
        assert output.get("name") != "stderr" or "warns" in cell["metadata"].get("tags", [])
        text = "".join(output.get("text") or output["data"]["text/plain"])
        assert not re.search(r"/(tmp|home|root|work|Users)/|site-packages", text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_own_file_cell_reads_files_as_people_save_them(encoding, end, capsys):
    data = end.join(["a;é", "", "b;ñ"]).encode(encoding)
    picker = SimpleNamespace(value=[SimpleNamespace(name="mine", content=memoryview(data))])
    (source,) = cells("elective_files", "own-file")
    code = compile(source, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    asyncio.run(eval(code, {**defined_in("elective_files"), "picker": picker}))
    assert capsys.readouterr().out.endswith("3 lines. The first are ['a;é', '', 'b;ñ']\n")


def right_prediction(lesson):
    prediction = prose(lesson.file).partition("## Predict")[2].partition("\n##")[0]
    replies = re.findall(r"</summary>\n\n(\w+)", prediction)
    assert (len(replies), replies.count("Yes")) == (3, 1)
    return replies.index("Yes")


def test_the_right_prediction_has_no_usual_place():
    predicting = [
        lesson
        for lesson in LESSONS
        if lesson.file[:2] not in ("17", "18") and "project" not in lesson.file
    ]
    places = Counter(map(right_prediction, predicting))
    assert max(places.values()) <= 0.4 * len(predicting)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.file)
def test_a_lesson_recalls_an_earlier_one_and_gives_its_minutes_as_the_guide_does(lesson):
    text = prose(lesson.file)
    recalled = re.search(r"## Remember\n\n<details><summary>From notebook (\d+)", text)
    assert lesson is CORE[0] or recalled[1].zfill(2) < lesson.file[:2]
    assert "**Further reading:**" in text
    assert f"**About {lesson.minutes} minutes.**" in text
    name = lesson.file[:2] if lesson.is_core else f"`{lesson.file[len('elective_') : -6]}`"
    assert f"| {name} | {lesson.minutes} |" in (ROOT / "docs/instructors.md").read_text("utf-8")


@pytest.mark.parametrize(("name", "most"), [("default", 450), ("talk", 150), ("short", 180)])
def test_a_course_fits_its_time_reads_in_order_and_lacks_nothing_that_it_names(name, most):
    course = Course(selection=name)
    core = [lesson for lesson in course.outline() if lesson.is_core]
    assert sum(lesson.minutes for lesson in core) <= most
    assert course.dangling_references() == {}
    for lesson, following in pairwise(core):
        assert f"]({following.file})" in "".join(sources_of(course.notebook(lesson.file)))
    for lesson in core:
        cells = course.notebook(lesson.file)["cells"]
        assert f"**About {minutes.of_cells(cells).minutes} minutes.**" in cells[0]["source"]


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["default", "talk", "short"])
def test_a_course_runs_as_it_is_handed_out(name, tmp_path):
    """nbval runs every cell, so this is for the lessons in which some cells are left out."""
    hand_out(Course(selection=name), tmp_path)
    changed = [
        p
        for p in tmp_path.glob("*.ipynb")
        if '"in-' in (ROOT / "notebooks" / p.name).read_text("utf-8")
    ]
    assert changed
    for path in changed:
        NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": tmp_path}}).execute()


def test_the_steps_before_the_review_are_small_and_the_first_comes_soon():
    all_cells = [cell for lesson in CORE[:17] for cell in Course().notebook(lesson.file)["cells"]]
    counts = list(map(minutes.of_cell, all_cells))
    assert max(each.lines_to_write for each in counts) <= 6
    assert minutes.total(counts).exercises >= 37
    assert minutes.total(takewhile(lambda each: not each.exercises, counts)).words <= 350


def test_minutes_count_what_is_in_sight():
    text = "One two.\n\n<details><summary>Hint</summary>\n\nno <details><summary>no</summary>"
    words = {
        "cell_type": "markdown",
        "source": f"{text}no</details></details>\n\n```python\nx\n```",
    }
    code = 'async def f(brew):\n    drink = ...\n    return drink\n\ncheck("make_tea", f)'
    counts = minutes.of_cells([words, {"cell_type": "code", "source": code, "outputs": []}])
    assert counts == (3, 4, 0, 1, 1, 0)
    assert minutes.Counts(200, 16, 2, 1, 3, 1).minutes == 2 + 2 + 3 + 2 + 3 + 60


def test_every_link_between_notebooks_leads_somewhere():
    links = {link for p in NOTEBOOKS for link in re.findall(r"\((\w+\.ipynb)\)", prose(p.name))}
    assert {"glossary.ipynb"} <= links <= {path.name for path in NOTEBOOKS}


def every_seed(strategy, services, **options):
    """The mean times and refusals, or None unless every seed of every service is complete."""
    runs = [across_seeds(strategy, service, **options).runs for service in services]
    if all(run.complete for each in runs for run in each):
        return [(mean(r.duration for r in each), mean(r.refused for r in each)) for each in runs]


def test_what_the_answer_to_the_throttling_challenge_says_is_true():
    safe = partial(every_seed, pact, [DeleteUsers(), DeleteUsers(latency=0.005)])
    assert safe(concurrency=10, interval=0.995)
    assert safe(concurrency=10, interval=1)[0] < safe(concurrency=5, interval=0.5)[0]
    assert not safe(concurrency=9, interval=0.9)


def test_the_rate_challenge_is_won_by_the_true_transit():
    safe = partial(every_seed, pool, [DeleteUsers(transit=0.3)], concurrency=25)
    winners = [t for t in (0.1, 0.2, 0.3) if safe(rate=Rate(10, transit=t))]
    assert winners == [0.3]


def test_the_retry_challenge_is_won_by_leaving_the_rival_its_share():
    services = [DeleteUsers(rival=5), DeleteUsers(rival=5, latency=0.02)]
    options = {"concurrency": 10, "retry": Retry(QuotaExceeded, attempts=4)}
    scores = {n: every_seed(pool, services, rate=Rate(n), **options) for n in range(3, 8)}
    refusals = {n: s[0][1] + s[1][1] for n, s in scores.items() if s and max(s)[0] < 30}
    assert min(refusals, key=refusals.get) == 5


def test_the_learning_challenge_needs_a_step_that_is_neither_small_nor_large():
    services = [DeleteUsers(400, quota=10), DeleteUsers(400, quota=10, change=(10, 30))]
    mine = defined_in("elective_unknown_quota")["with_step"]
    scores = {step: every_seed(mine, services, step=step) for step in (2, 3, 4)}
    assert [s for s, (a, b) in scores.items() if a[1] < 70 and b[0] < 30] == [3]


@pytest.fixture
def kernel():
    manager, client = start_new_kernel()
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def execute(client, source, on_print=lambda: None):
    def hook(message):
        if message["msg_type"] == "stream":
            on_print()

    return client.execute_interactive(source, timeout=60, output_hook=hook)["content"]


def test_asyncio_still_works_in_a_kernel_after_set_up(kernel):
    _, client = kernel
    source = """
import asyncio, nest_asyncio2
from pact_lesson import *
nest_asyncio2.apply()
assert asyncio.run(asyncio.sleep(0, "nested")) == "nested"
async with asyncio.timeout(30), asyncio.TaskGroup() as group:
    group.create_task(asyncio.sleep(0))
    before = simulate(pact, concurrency=10, interval=1)
assert f"{before.duration:.1f}" == "12.7"

async def runs_its_own_loop(tasks):
    asyncio.run(tasks[0]())
"""
    assert execute(client, source)["status"] == "ok"
    assert "inside a simulation" in execute(client, "simulate(runs_its_own_loop)")["evalue"]
    assert (
        execute(client, "assert simulate(pact, concurrency=10, interval=1) == before")["status"]
        == "ok"
    )


@pytest.mark.parametrize("body", ["pass", "await asyncio.sleep(1)"])
def test_the_stop_button_ends_a_simulation(kernel, body):
    manager, client = kernel
    source = f"""
import asyncio
from pact_lesson import *
async def endless():
    print("running", flush=True)
    while True:
        {body}
run_virtual(endless(), patience=99)
"""
    assert execute(client, source, manager.interrupt_kernel)["ename"] == "KeyboardInterrupt"
    assert (
        execute(client, "await asyncio.sleep(0); assert simulate(pact).complete")["status"] == "ok"
    )


def test_the_stop_button_ends_a_cell_that_waits_for_ever(kernel):
    manager, client = kernel
    source = f"{cells('00')[0]}\nprint('waiting', flush=True)\nawait asyncio.Event().wait()"
    late = Timer(0.5, manager.interrupt_kernel)  # when the kernel's event loop is asleep
    assert execute(client, source, late.start)["ename"] == "CancelledError"


def test_the_stop_button_ends_a_search_that_cannot_end(kernel):
    manager, client = kernel
    lesson = partial(cells, "elective_bisection")
    setup = [source for source in lesson() if "async def probe(" in source]
    for source in [lesson()[0], *lesson("definition"), *setup]:
        assert execute(client, source)["status"] == "ok"
    (search,) = (source for source in lesson() if "run_virtual(halve" in source)
    # It prints from inside the simulation. Earlier, Python drops an interrupt that happens to land
    # in ipykernel's callback for the garbage collector.
    announced = (
        "async def announced(search):\n    print('searching', flush=True)\n    await search\n"
    )
    source = announced + search.replace("(halve(", "(announced(halve(").replace("1.2", "0)")
    assert execute(client, source, manager.interrupt_kernel)["ename"] == "KeyboardInterrupt"


def test_the_stop_button_lets_a_resumable_job_finish_its_open_calls_and_ends_the_cell(
    kernel, tmp_path
):
    manager, client = kernel
    source = f"""
import asyncio, logging, signal
from pact_lesson import last_report, resumable, saved
logging.disable()
path, called = {str(tmp_path / "results.jsonl")!r}, []
async def call(item):
    called.append(item)
    if item == 5:
        print("running", flush=True)
    await asyncio.sleep(0.2)
await resumable(call, range(10_000), path, 3)
called.append("the next line")
"""
    assert execute(client, source, manager.interrupt_kernel)["ename"] == "CancelledError"
    source = "assert sorted(dict(saved(path))) == called == list(range(last_report(path).done))"
    assert execute(client, source)["status"] == "ok"


@pytest.mark.parametrize("after", ["", "print('next')", "1 + 1"])
def test_a_failing_verdict_shows_once_wherever_check_stands(kernel, after):
    _, client = kernel
    source = "from pact_lesson.exercises import check\nasync def f(brew):\n    return 1\n"
    printed = []
    client.execute_interactive(
        f"{source}check('make_tea', f)\n{after}",
        timeout=60,
        output_hook=lambda message: printed.append(message["content"].get("text", "")),
    )
    assert "".join(printed).count("f: not yet") == 1


@pytest.mark.parametrize("name", ["exit", "quit"])
def test_an_answer_that_exits_leaves_the_kernel_alive(kernel, name):
    manager, client = kernel
    source = f"from pact_lesson.exercises import check\nasync def f(brew):\n    {name}()\n"
    reply = execute(client, f"{source}assert check('make_tea', f).cause == 'ended the program'")
    assert (reply["status"], reply["payload"]) == ("ok", [])
    assert manager.is_alive()


def test_the_tool_for_hangs_names_the_innermost_line(capsys):
    source = """
async def call(slots):
    await slots.acquire()
async def worker(slots):
    await call(slots)
async def main():
    running = asyncio.create_task(worker(asyncio.Semaphore(0)))
    await asyncio.sleep(1)
    where_is_everyone()
    running.cancel()
run_virtual(main())
"""
    run_cell(source, defined_in("14"))
    assert capsys.readouterr().out == "call waits at: await slots.acquire()\n"
