"""What the browser has to work out for itself comes out as it does in Python."""

import json
import shutil
import subprocess
from gettext import NullTranslations, c2py

import pytest

from pact_lesson import i18n
from pact_lesson.i18n.templates import for_any_count
from pact_lesson.simulation.runs.wording import filled
from pact_lesson.views import javascript
from pact_lesson.views.model import rules

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def in_javascript(function, first, cases):
    """The result of `function(first, *case)` for each case."""
    call = f"{json.dumps(cases)}.map((given) => {function}({json.dumps(first)}, ...given))"
    script = (
        f"{javascript.module(javascript.FOLDER / 'rules.js')}\nconsole.log(JSON.stringify({call}))"
    )
    command = ["node", "--input-type=module"]
    return json.loads(subprocess.check_output(command, input=script, encoding="utf-8"))


AXES = [(-0.7, 11.7, 12), (-2.2, 101.2, 100), (0, 1.2, 0), (0, 2.5, 0), (0, 120_000, 0)]


@pytest.mark.parametrize(
    ("name", "function", "cases"),
    [
        ("ticks", rules.ticks, [(0, end, most) for end in (1, 25, 7000) for most in (1, 5, 8.3)]),
        (
            "uprightTicks",
            rules.upright_ticks,
            [(low, high, height, rows) for low, high, rows in AXES for height in (3, 9, 16)],
        ),
        ("tickLabel", rules.tick_label, [(0.5, 1), (2000, 3000), (2500, 9000), (2e6, 5e6)]),
        (
            "markSizes",
            rules.mark_sizes,
            [(pitch, style) for pitch in (0.1, 0.8, 2) for style in ("arrives", "refused")],
        ),
    ],
)
def test_a_rule_is_the_same_for_both_painters(name, function, cases):
    expected = json.loads(json.dumps([function(*case) for case in cases]))
    assert in_javascript(name, rules.RULES._asdict(), cases) == expected


@pytest.mark.parametrize(
    "rule",
    [
        "n != 1",
        "n > 1",
        "n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2",  # Polish
        "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5",  # Arabic
    ],
)
def test_the_browser_picks_the_plural_that_the_catalogue_does(monkeypatch, rule):
    class Numbered(NullTranslations):
        def ngettext(self, one, many, count):
            return f"{many} {c2py(rule)(count)}"

    monkeypatch.setattr(i18n.catalogues, "_language", Numbered())
    text = i18n.say_counted("{count:,} of {total:,} at {time:.2f}", count=0, total=1000)
    counts = [*range(230), 1001, 1012, 10_022, 100_000]
    cases = [[{"count": count, "time": 0.5}] for count in counts]
    expected = [str(filled(text, **values)) for (values,) in cases]
    assert in_javascript("fill", for_any_count(text), cases) == expected
