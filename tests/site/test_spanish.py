import pytest

from pact_lesson import speak
from pact_lesson.cli import main

pytestmark = pytest.mark.site


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    from lite import served

    folder = tmp_path_factory.mktemp("www") / "taller"
    main(["site", str(folder), "--lang", "es"])
    speak("en")
    with served(folder) as url:
        yield url


def test_the_lessons_the_verdicts_and_the_menus_are_spanish(lite):
    from lab import menu

    lite.open("02_series.ipynb")
    lite.page.get_by_role("heading", name="¿Es seguro ir de una en una?").wait_for()
    assert "Reiniciar el intérprete" in menu(lite.page, "Intérprete")
    assert "Descargar" in menu(lite.page, "Archivo")
    lite.run(first := lite.find("speak("))
    wrong = "async def serie(tareas):\n    return [await t for t in tareas]\ncheck('series', serie)"
    assert "serie: todavía no pasa" in lite.run(first, wrong)[0]["text"]
    lite.run(first, "from pact_lesson import series\nexplore(series, latency=0.2)")
    lite.showing("100 de 100 eliminados")
    lite.page.get_by_text("latencia (latency)", exact=True).wait_for()
    lite.page.goto(f"{lite.url}read/02_series.html")
    lite.page.get_by_role("img", name="100 de 100 eliminados").wait_for()
