"""In a made-up language, the widgets show no English but names from the code."""

from pathlib import Path

import pseudo
import pytest

pytestmark = pytest.mark.browser

CELLS = [
    Path(pseudo.__file__).read_text("utf-8") + "\ni18n.speak(Pseudo())",
    """import asyncio, time
from pact_lesson import *
from pact_lesson.views import *

api = DeleteUsers(12, quota=4, transit=0.1)
live({"1": simulate(pool, api, concurrency=8, rate=Rate(6)), "2": simulate(pact, api)})""",
    """async def f(n):
    print(n)
    time.sleep(n)
    await asyncio.sleep(n)

async def g():
    await asyncio.gather(f(1), f(2))

step_through(g())""",
]
NOTE_CANVAS_TEXT = """() => {
    const usual = CanvasRenderingContext2D.prototype.fillText;
    window.painted = new Set();
    CanvasRenderingContext2D.prototype.fillText = function (text, ...more) {
        window.painted.add(text);
        usual.call(this, text, ...more);
    };
}"""
# Hidden text too, with accessible names and what CSS adds, but without the user's code.
ALL_TEXT = """root => [root, ...root.querySelectorAll("*")]
    .filter(node => !node.closest("code, .line .text, .spoken"))
    .flatMap(node => [
        ...[...node.childNodes].filter(child => child.nodeType === 3).map(child => child.data),
        ...["title", "aria-label", "aria-description"].map(name => node.getAttribute(name)),
        ...["::before", "::after"].map(part => getComputedStyle(node, part).content)
            .filter(content => content.startsWith('"')),
    ]).filter(Boolean)"""


def test_the_live_view_and_the_steps_have_no_english_of_their_own(lab):
    lab.new("language.ipynb", *CELLS)
    lab.page.evaluate(NOTE_CANVAS_TEXT)
    lab.run_all()
    stage, texts = lab.showing("12"), set()
    for key in ["0", *["ArrowDown"] * 8, "w", "Home", *["ArrowRight"] * 3, "ArrowDown"]:
        stage.press(key)
        lab.pixels()
        texts.update(lab.page.locator(".pact-live").evaluate(ALL_TEXT))
    painted = lab.page.evaluate("[...window.painted]")
    steps = lab.page.locator(".pact-steps")
    for _ in range(steps.locator(".sentence").count()):
        texts.update(steps.evaluate(ALL_TEXT))
        steps.press("ArrowRight")

    everything = "\n".join([*texts, *painted])
    assert pseudo.english_in(everything) == {"Rate", "gather"}
    assert "{" not in everything
    assert any(not text.isascii() for text in painted)


def test_in_spanish_the_menus_have_the_names_that_the_lessons_give(lab, tmp_path):
    from lab import jupyterlab, menu, printed_pages

    with jupyterlab(tmp_path, "--lang", "es", browser=lab.page.context.browser) as lab:
        lab.open("00_setup.ipynb")
        assert "Reiniciar el intérprete" in menu(lab.page, "Intérprete")
        assert "Ejecutar todo por encima de la celda seleccionada" in menu(lab.page, "Ejecutar")
        assert "Imprimir…" in menu(lab.page, "Archivo")
        assert printed_pages(lab, "summary.ipynb", "Preguntas para una revisión") == {1}
