"""The live view and the console: hover, zoom, replay, themes and sizes."""

import pytest

pytestmark = pytest.mark.browser

NOTEBOOK = "window.jupyterapp.shell.currentWidget"
IMPORTS = "import asyncio\nfrom pact_lesson import *\nfrom pact_lesson.views import *"
# The middle of the first run of pixels in a colour, in the page's own coordinates.
FIND = """(canvas, colour) => {
    const {data, width} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const box = canvas.getBoundingClientRect(), scale = box.width / width;
    for (let at = 0; at < data.length; at += 4)
        if (colour.every((part, k) => data[at + k] === part))
            return [box.x + (at / 4 % width + 3) * scale, box.y + (at / 4 / width + 3) * scale];
}"""
REFUSED, BLUE, BLUE_IN_THE_DARK = [213, 94, 0], [0, 114, 178], [86, 180, 233]


def find(lab, colour):
    lab.pixels()
    return lab.page.locator(".pact-plot canvas").first.evaluate(FIND, colour)


def press(lab, name):
    lab.page.get_by_role("button", name=name, exact=True).click()


def headlines(lab):
    lab.pixels()
    return lab.page.locator(".pact-headline").all_inner_texts()


@pytest.fixture
def dozen(lab, request):
    run = "simulate(pact, DeleteUsers(12, quota=4), concurrency=5, interval=1, fail_fast=False)"
    lab.new(f"{request.node.name}.ipynb", IMPORTS, f"live({run}, {run})")
    lab.run_all()
    return lab.showing("10 of 12")


@pytest.fixture
def console(lab, request):
    lab.new(f"{request.node.name}.ipynb", IMPORTS, "console()")
    lab.run_all()
    return lab.showing("left: series")


def test_hovering_a_bar_says_why_it_was_refused(lab, dozen):
    lab.page.mouse.move(*find(lab, REFUSED))
    tip = lab.page.locator(".pact-tip", has_text="Task 4: refused").inner_text()
    assert "attempt 1, worker 4" in tip
    assert "arrival number 5 since 0.00 s" in tip


def test_the_keyboard_goes_through_the_calls_and_zooms_both_runs(lab, dozen):
    def canvases():
        lab.pixels()
        return lab.page.locator(".pact-plot canvas").evaluate_all(
            "all => all.map(c => c.toDataURL())"
        )

    whole = canvases()
    for key in ("+", "+", "Shift+ArrowRight", "w"):
        dozen.press(key)
    assert canvases()[0] == canvases()[1] != whole[0]
    for key in ("0", "w"):
        dozen.press(key)
    assert canvases() == whole
    for key in ("ArrowDown", "ArrowDown", "n"):
        dozen.press(key)
    lab.page.locator(".pact-panel").last.get_by_text("Task 1: succeeded").wait_for()
    assert len(lab.cells()) == 2  # JupyterLab took none of those keys for its own


def test_a_replay_shows_only_the_past_and_needs_no_kernel(lab, dozen):
    whole = lab.pixels()
    kernel = "window.jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    lab.page.evaluate(
        f"() => {{ window.sent = 0; {kernel}.anyMessage.connect(() => window.sent++) }}"
    )
    dozen.press("Home")
    assert headlines(lab)[0] == "At 0.00 s: 4 of 12 deleted"
    assert find(lab, REFUSED) is None
    assert "refused" not in lab.page.locator(".pact-live").inner_text()
    dozen.press("Space")
    lab.page.get_by_text("1 refused").first.wait_for()
    lab.page.get_by_title("Stop, and show the whole run").click()
    assert lab.pixels() == whole
    assert lab.page.evaluate("window.sent") == 0


def test_it_follows_the_theme(lab, dozen):
    assert find(lab, BLUE) and not find(lab, BLUE_IN_THE_DARK)
    lab.theme("Dark")
    try:
        lab.page.wait_for_timeout(300)
        assert find(lab, BLUE_IN_THE_DARK) and not find(lab, BLUE)
    finally:
        lab.theme("Light")


def test_names_and_errors_stay_text(lab):
    source = """
name = "<img src=x onerror='window.hurt=1'>$x$"
async def task():
    raise ValueError(name)
task.__name__ = name
live({name: await record(pool, [task, asyncio.Event().wait], concurrency=1)})"""
    lab.new("names.ipynb", IMPORTS, source)
    lab.run_all()
    lab.showing("<img").press("ArrowDown")
    tip = lab.page.locator(".pact-tip", has_text="failed").inner_text()
    assert tip.count("<img src=x onerror='window.hurt=1'>$x$") == 2
    assert lab.page.locator(".pact-live img, .pact-live mjx-container").count() == 0


def test_a_slider_is_named_by_its_label(lab, console):
    quota = lab.page.get_by_role("slider", name="quota", exact=True)
    assert float(quota.get_attribute("aria-valuenow")) == 10
    press(lab, "Idle workers")
    lab.page.get_by_role("slider", name="max open").wait_for()


def test_the_legend_lists_arrivals_once_there_is_room_to_draw_them(lab):
    lab.new("dots.ipynb", IMPORTS, "live(simulate(pact, DeleteUsers(transit=0.1)))")
    lab.run_all()
    view, entry = lab.showing("of 100"), lab.page.locator(".pact-legend").get_by_text("arrives")
    entry.wait_for(state="hidden")
    for key in "+++":
        view.press(key)
    entry.wait_for()


def test_a_change_during_a_replay_shows_the_new_run_whole(lab, console):
    lab.page.locator(".noUi-handle").first.press("ArrowLeft")
    lab.page.get_by_text("concurrency=9").wait_for()
    lab.wait_until_idle()
    expected = lab.pixels(), headlines(lab)
    lab.page.locator(".noUi-handle").first.press("ArrowRight")
    lab.showing("12.7 s").press("Space")
    lab.page.get_by_text("At 1.").first.wait_for()
    lab.page.locator(".noUi-handle").first.press("ArrowLeft")
    lab.page.get_by_text(expected[1][1]).wait_for()
    assert (lab.pixels(), headlines(lab)) == expected


def test_a_presets_ending_stays_hidden_until_it_is_played(lab, console):
    lab.page.get_by_label("hide endings").check()
    press(lab, "Errors")
    lab.page.get_by_text("left: batches and a wait (pact), fail fast", exact=True).wait_for()
    assert headlines(lab) == ["At 0.0 s: 0 of 100 deleted"] * 2
    assert "cancelled" not in lab.page.locator(".pact-console").inner_text()
    lab.page.locator(".pact-stage:focus").wait_for()
    lab.page.keyboard.press("End")
    lab.page.get_by_text("7 cancelled, and deleted anyway").wait_for()


def test_a_hidden_ending_is_not_given_away_by_the_scales(lab, console):
    lab.page.get_by_label("hide endings").check()
    press(lab, "Errors")
    lab.page.get_by_text("left: batches and a wait (pact), fail fast", exact=True).wait_for()
    lab.wait_until_idle()
    calm = lab.pixels()
    lab.page.get_by_role("slider", name="interval").press("End")
    lab.page.locator(".pact-strategy", has_text="interval=3").first.wait_for(state="attached")
    lab.wait_until_idle()
    assert lab.pixels() == calm


def test_the_scenarios_own_findings_show_at_the_end(lab):
    lab.new("own.ipynb", IMPORTS, "live(simulate(pool, ProcessFile(12), concurrency=3))")
    lab.run_all()
    finding = lab.page.locator(".pact-tallies").get_by_text("held 1.0 KB")
    finding.wait_for()
    lab.showing("12 of 12").press("Home")
    finding.wait_for(state="hidden")


def test_a_preset_and_the_whole_run_button_both_undo_a_zoom(lab, console):
    press(lab, "Errors")
    view = lab.showing("fail fast")
    lab.wait_until_idle()
    whole = lab.pixels()
    view.press("+")
    assert lab.pixels() != whole
    lab.page.get_by_title("Stop, and show the whole run").click()
    assert lab.pixels() == whole
    for key in "+w":
        view.press(key)
    press(lab, "Errors")
    lab.page.get_by_text("Rows: tasks").wait_for()
    assert lab.pixels() == whole


def test_the_console_fits_a_projector_and_grows_on_a_larger_screen(lab, console):
    measure = """whole => {
        const box = whole.getBoundingClientRect();
        return {
            room: whole.closest(".jp-WindowedPanel-outer").clientHeight - box.height,
            spill: Math.max(whole.scrollHeight - box.height, whole.scrollWidth - box.width),
            plot: whole.querySelector(".pact-plot").clientHeight,
            letters: parseFloat(getComputedStyle(whole.querySelector(".pact-stage")).fontSize),
        };
    }"""
    press(lab, "Past batches")
    lab.showing("pool and Rate")
    sizes = []
    for width, height in ((1280, 720), (1920, 1080), (1400, 1000)):
        lab.page.set_viewport_size({"width": width, "height": height})
        lab.page.wait_for_timeout(500)
        sizes.append(lab.page.locator(".pact-console").evaluate(measure))
    assert all(size["room"] >= 0 and size["spill"] <= 1 and size["plot"] > 250 for size in sizes)
    assert all(sizes[1][what] > 1.3 * sizes[0][what] for what in ("plot", "letters"))


@pytest.mark.parametrize(
    ("shown", "name"),
    [("live(simulate(pact))", "Play"), ("step_through(asyncio.sleep(1))", "Next")],
)
def test_after_a_widgets_button_jupyterlab_still_saves_and_runs(lab, shown, name):
    lab.new(f"keys_{name}.ipynb", IMPORTS, shown, "1")
    lab.run_all()
    lab.page.locator(".jp-OutputArea button", has_text=name).click()
    lab.page.keyboard.press("d")
    lab.page.keyboard.press("d")  # which would delete the cell
    lab.page.keyboard.press("Control+s")
    lab.page.wait_for_function(f"() => !{NOTEBOOK}.context.model.dirty")
    lab.page.keyboard.press("Shift+Enter")
    count = f"{NOTEBOOK}.content.widgets[1].model.executionCount"
    lab.page.wait_for_function(f"() => {count} === 4")


def test_after_a_preset_the_keys_are_the_pictures(lab, console):
    press(lab, "Batches")
    lab.showing("40 of 100")
    for key in "00 ":
        lab.page.keyboard.press(key)
    lab.page.locator(".pact-play", has_text="Pause").wait_for()
    assert not lab.page.locator(".jp-Dialog").count()


@pytest.fixture
def projector(lab):
    lab.page.set_viewport_size({"width": 1280, "height": 720})
    yield
    lab.page.evaluate("document.fullscreenElement && document.exitFullscreen()")
    lab.page.set_viewport_size({"width": 1400, "height": 1000})


def all_on_screen(lab, selector):
    lab.pixels()
    boxes = [each.bounding_box() for each in lab.page.locator(f":fullscreen {selector}").all()]
    assert boxes, selector
    return all(b["x"] + b["width"] <= 1281 and 0 <= b["y"] <= 721 - b["height"] for b in boxes)


def test_four_runs_and_their_sliders_fit_the_full_screen(lab, projector):
    four = "{str(n): partial(pool, rate=Rate(n)) for n in (2, 5, 10, 20)}"
    lab.new("four.ipynb", IMPORTS, f"from functools import partial\nexplore({four})")
    lab.run_all()
    press(lab, "Full screen")
    lab.page.locator(":fullscreen").wait_for()
    assert all(
        all_on_screen(lab, part) for part in ("canvas:visible", "button:visible", ".noUi-handle")
    )
    assert lab.page.locator(".pact-plot").first.bounding_box()["height"] > 250


def test_in_full_screen_the_console_is_for_the_back_row(lab, projector, console):
    press(lab, "Full screen")
    lab.page.get_by_text("We must delete many users").wait_for()
    for key in ("PageDown", "ArrowRight"):
        lab.page.keyboard.press(key)
        lab.page.get_by_text("How long do three awaits").wait_for()
    lab.page.locator(".pact-play", has_text="Pause").wait_for()
    lab.page.keyboard.press("ArrowRight")
    lab.showing("3 of 3")
    lab.page.keyboard.press("ArrowRight")
    lab.page.get_by_text("The service accepts 10 calls a second.").wait_for()
    assert lab.page.get_by_role("slider", name="interval").is_visible()
    assert all_on_screen(lab, ".pact-strategy")
    size = "stage => parseFloat(getComputedStyle(stage).fontSize)"
    assert lab.page.locator(".pact-stage").evaluate(size) >= 20
    assert not lab.page.get_by_role("slider", name="quota").is_visible()
    press(lab, "Controls")
    assert all(
        all_on_screen(lab, part) for part in ("canvas:visible", "button:visible", ".noUi-handle")
    )


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_the_service_follows_the_cursor_and_stands_still_for_reduced_motion(lab, motion, moves):
    source = "live(simulate(pact, DeleteUsers(3, latency=1.0), concurrency=3), show_service=True)"
    lab.new(f"service-{motion}.ipynb", IMPORTS, source)
    lab.page.emulate_media(reduced_motion=motion)
    lab.run_all()

    def at(position):
        lab.page.get_by_label("Replay").fill(str(position))
        lab.pixels()
        return lab.page.locator(".pact-service").evaluate("canvas => canvas.toDataURL()")

    assert (at(600) != at(800), at(100) != at(600)) == (moves, True)
    lab.page.emulate_media(reduced_motion="no-preference")
