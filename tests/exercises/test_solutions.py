"""Our answer as text and as a function, and the attendee's own in the cells after an exercise."""

import inspect

import pytest
from exercises.answers import RIGHT, changed, function_in, run_cell
from helpers import NOTEBOOKS, cells

from pact_lesson import DeleteUsers, simulate
from pact_lesson.exercises import check, ours, solution, solutions, yours
from pact_lesson.views import explore


@pytest.fixture(autouse=True)
def new_kernel(monkeypatch):
    monkeypatch.setattr(solutions, "_passed", {})


def test_the_fold_has_plain_code_and_plain_text_gives_nothing_away():
    shown = solution("pact")
    assert str(shown).startswith(
        "async def pact(tasks, concurrency=1, interval=0, fail_fast=True):\n    if not fail_fast:"
    )
    assert shown._repr_markdown_().startswith("<details><summary>")
    assert shown.code in shown._repr_markdown_()
    assert "await" not in repr(shown)


@pytest.mark.parametrize("name", RIGHT)
def test_no_annotation_or_comment_is_shown(name):
    code = solution(name).code
    assert [mark for mark in ("->", "Any", "#", ": int", "def _") if mark in code] == []


def test_no_notebook_has_a_cell_with_a_solution_in_it():
    assert [path.name for path in NOTEBOOKS if cells(path.name, "solution")] == []


def test_yours_is_ours_until_theirs_has_passed_and_says_which(capsys):
    assert not changed("with_pauses", "number > 0", "number > 1")
    assert simulate(yours("with_pauses"), concurrency=10, interval=1).name.startswith(
        "with_pauses("
    )
    assert "our solution" in capsys.readouterr().out
    assert check("with_pauses", function_in(RIGHT["with_pauses"]))
    assert not changed("with_pauses", "number > 0", "number > 1")
    run = simulate(yours("with_pauses"), concurrency=10, interval=1)
    assert (run.name, run.complete) == ("f(concurrency=10, interval=1)", True)
    assert "your `f`" in capsys.readouterr().out


def test_later_cells_work_with_an_answer_whose_parameters_have_other_names():
    source = RIGHT["in_batches"].replace("tasks", "api").replace("concurrency", "n")
    assert check("in_batches", function_in(source))
    mine = yours("in_batches")
    assert list(inspect.signature(mine).parameters) == ["tasks", "concurrency"]
    screen = explore(mine, DeleteUsers(8), concurrency=4)
    assert screen.runs[0].spans == simulate(ours("in_batches"), DeleteUsers(8), concurrency=4).spans


def test_their_function_gets_our_defaults():
    source = "async def f(tasks, concurrency=1, interval=0, fail_fast=True):"
    assert source in RIGHT["pact"]
    assert check("pact", function_in(RIGHT["pact"]))
    assert simulate(yours("pact"), DeleteUsers(3)).complete


def test_ours_and_a_released_solution_never_become_yours(capsys):
    printed = f"# Solución (haz clic para abrirla)\n{RIGHT['make_tea']}"
    for function in (ours("make_tea"), yours("make_tea"), run_cell(printed, {})["f"]):
        assert check("make_tea", function)
    capsys.readouterr()
    yours("make_tea")
    assert "our solution" in capsys.readouterr().out


def test_a_misspelt_name_is_corrected():
    with pytest.raises(ValueError, match="Did you mean 'make_tea'"):
        solution("make_te")
