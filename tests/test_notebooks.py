"""What nbval can't see: that cells agree with the package, and the files are fit to ship."""

import ast
import asyncio
import json
import re
from dataclasses import replace
from random import Random

import pytest
from helpers import NOTEBOOKS, cells, defined_in
from jupyter_client.manager import start_new_kernel

import pact_lesson
from pact_lesson import DeleteUsers, simulate
from pact_lesson.exercises import check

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
        assert replace(cell, taken=()) == replace(ours, taken=())


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_saved_run_and_clean(path):
    code = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    for output in (output for cell in code for output in cell["outputs"]):
        assert output["output_type"] != "error"
        assert output.get("name") != "stderr"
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
    (path := tmp_path / "my file.csv").write_bytes(data)
    (source,) = cells("09", "own-file")
    source = source.replace("path = None", f"path = {str(path)!r}").replace("utf-8-sig", encoding)
    code = compile(source, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    asyncio.run(eval(code, defined_in("09")))
    assert capsys.readouterr().out == "1 'a;é'\n2 ''\n3 'b;ñ'\n3 lines, 1 of them empty\n"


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
