"""What nbval can't see: that cells agree with the package, and the files are fit to ship."""

import ast
import asyncio
import json
import re
from dataclasses import replace
from functools import partial
from random import Random
from statistics import mean

import pytest
from helpers import NOTEBOOKS, ROOT, cells, defined_in
from jupyter_client.manager import start_new_kernel

import pact_lesson
from pact_lesson import DeleteUsers, QuotaExceeded, Rate, Retry, across_seeds, pact, pool, simulate
from pact_lesson.exercises import check

LESSONS = [path for path in NOTEBOOKS if path.name[0].isdigit()]
BUILT = [("02", "series"), ("03", "batched"), ("04", "throttled"), ("05", "pact"), ("06", "pool")]


@pytest.mark.parametrize(("notebook", "name"), BUILT)
def test_a_cells_function_behaves_as_the_packages(notebook, name):
    theirs = defined_in(notebook)[name]
    assert theirs is not getattr(pact_lesson, name)
    verdict = check(name, theirs)
    assert verdict.passed, verdict.message
    for seed in range(20):
        dice = Random(seed)
        failing = dice.sample(range(30), dice.randint(0, 3)) if notebook >= "05" else ()
        api = DeleteUsers(30, quota=99, failing=failing, seed=seed)
        drawn = {
            "concurrency": dice.randint(1, 9),
            "interval": dice.random(),
            "fail_fast": seed % 2,
        }
        options = {key: value for key, value in drawn.items() if key in theirs.__code__.co_varnames}
        cell, ours = (simulate(f, api, **options) for f in (theirs, getattr(pact_lesson, name)))
        # Which asyncio.Task made a call, and when it took it, is each one's own affair.
        assert replace(cell, taken=(), details=ours.details) == replace(ours, taken=())


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_saved_run_and_clean(path):
    code = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    for cell, output in ((each, output) for each in code for output in each["outputs"]):
        assert output["output_type"] != "error"
        assert output.get("name") != "stderr" or "warns" in cell["metadata"].get("tags", [])
        text = "".join(output.get("text") or output["data"]["text/plain"])
        assert not re.search(r"/(tmp|home|root|work|Users)/|site-packages", text)
    for cell in code:
        if "solution" in cell["metadata"].get("tags", []):
            assert cell["metadata"]["jupyter"]["source_hidden"]


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        ("a;é\r\n\r\nb;ñ".encode("utf-8-sig"), "utf-8-sig"),
        ("a;é\r\rb;ñ\r".encode(), "utf-8-sig"),
        ("a;é\r\n\r\nb;ñ\r\n".encode("cp1252"), "cp1252"),
        ("a;é\r\n\r\nb;ñ\r\n".encode("utf-16"), "utf-16"),
    ],
)
def test_the_own_file_cell_reads_files_as_people_save_them(data, encoding, tmp_path, capsys):
    own_file(data, encoding, tmp_path)
    assert capsys.readouterr().out == "1 'a;é'\n2 ''\n3 'b;ñ'\n3 lines, 1 of them empty\n"


def test_the_own_file_cell_takes_any_encoding_and_a_spreadsheets_empty_rows(tmp_path, capsys):
    own_file("Łódź,1,2\r\n,,\r\n;;\r\n".encode("cp1250"), "cp1250", tmp_path)
    assert capsys.readouterr().out.endswith("3 lines, 2 of them empty\n")
    with pytest.raises(ValueError, match=r"Line 1 .*Save the file as UTF-8") as caught:
        own_file("a\r\nb".encode("utf-16"), "utf-8-sig", tmp_path)
    assert "cp1252" not in str(caught.value)


def own_file(data, encoding, tmp_path):
    (path := tmp_path / "my file.csv").write_bytes(data)
    (source,) = cells("09", "own-file")
    source = source.replace("path = None", f"path = {str(path)!r}").replace("utf-8-sig", encoding)
    code = compile(source, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    asyncio.run(eval(code, defined_in("09")))


def markdown(path):
    cells = json.loads(path.read_bytes())["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_a_prediction_with_replies_and_further_reading(path):
    text = markdown(path)
    prediction = text.partition("## Predict")[2].partition("\n## ")[0]
    assert prediction.count("<summary>") == 3
    assert len(re.findall(r"</summary>\n\nYes\.", prediction)) == 1
    assert "**Further reading:**" in text
    assert all((path.parent / link).exists() for link in re.findall(r"\((\w+\.ipynb)\)", text))


def test_the_guide_gives_each_lesson_its_own_minutes():
    guide = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    for path in LESSONS:
        minutes = re.search(r"About (\d+) minutes", markdown(path))[1]
        assert f"| {path.name[:2]} | {minutes} |" in guide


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
    assert [t for t in (0.1, 0.2, 0.3) if safe(rate=Rate(10, transit=t))] == [0.3]


def test_the_retry_challenge_is_won_by_leaving_the_rival_its_share():
    services = [DeleteUsers(rival=5), DeleteUsers(rival=5, latency=0.02)]
    options = {"concurrency": 10, "retry": Retry(QuotaExceeded, attempts=4)}
    scores = {n: every_seed(pool, services, rate=Rate(n), **options) for n in range(3, 12)}
    refusals = {n: s[0][1] + s[1][1] for n, s in scores.items() if s and max(s)[0] < 30}
    assert min(refusals, key=refusals.get) == 5


def test_the_learning_challenge_needs_a_step_that_is_neither_small_nor_large():
    mine = defined_in("12")["with_my_rate"]
    services = [DeleteUsers(1000, quota=20), DeleteUsers(1000, quota=20, change=(10, 40))]
    scores = {step: every_seed(mine, services, careful_step=step) for step in (0.01, 0.02, 0.04)}
    assert [step for step, (a, b) in scores.items() if a[1] < 25 and b[0] < 43] == [0.02]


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


def test_the_stop_button_ends_a_search_that_cannot_end(kernel):
    manager, client = kernel
    setup = [source for source in cells("10") if "async def probe(" in source]
    for source in [cells("10")[0], *cells("10", "definition"), *setup]:
        assert execute(client, source)["status"] == "ok"
    (search,) = (source for source in cells("10") if source.startswith("run_virtual(halve"))
    source = "print('searching', flush=True)\n" + search.replace("1.2", "0")
    assert execute(client, source, manager.interrupt_kernel)["ename"] == "KeyboardInterrupt"


def test_the_stop_button_lets_a_resumable_job_in_a_cell_finish_its_open_calls(kernel, tmp_path):
    manager, client = kernel
    source = f"""
import asyncio, logging, signal
from pact_lesson import resumable, saved
logging.disable()
path, called = {str(tmp_path / "results.jsonl")!r}, []
async def call(item):
    called.append(item)
    if item == 5:
        print("running", flush=True)
    await asyncio.sleep(0.2)
report = await resumable(call, range(10_000), path, 3)
assert "interrupted" in report.stopped and sorted(dict(saved(path))) == called
"""
    assert execute(client, source, manager.interrupt_kernel)["status"] == "ok"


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
