"""What the room can vote on: the scenes of the talk, and each lesson's prediction."""

import html
import re
from dataclasses import replace
from typing import NamedTuple

from ..course.files import Course
from ..i18n import say
from ..views.stories import STORIES
from ..views.talk import PRESETS

SECTION = re.compile(r"(?m)^(?=#{1,6} [^\n]*\n\n)")
CHOICE = re.compile(r"(?s)<details>\s*<summary>(.*?)</summary>")


class Question(NamedTuple):
    title: str
    text: str
    choices: list[str]


def questions_of(course: Course) -> list[Question]:
    return [*_predictions(course), *_scenes()]


def _scenes() -> list[Question]:
    questions = []
    for scene in PRESETS.values():
        story = STORIES[scene.story].for_the_projector()
        text = f"{story.facts({**story.start, **scene.changes}, scene.note)}\n{scene.question}"
        title = say("The talk: {scene}", scene=scene.label)
        questions.append(Question(str(title), text, list(map(str, scene.choices))))
    return questions


def _predictions(course: Course) -> list[Question]:
    """A prediction is a section whose English heading is "Predict", with a fold for each choice."""
    questions, in_english = [], replace(course, language="en")
    for lesson in course.outline():
        english, own = (
            SECTION.split(
                "\n\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
            )
            for cells in (each.notebook(lesson.file)["cells"] for each in (in_english, course))
        )
        for original, section in zip(english, own, strict=False):
            choices = CHOICE.findall(section)
            if re.match(r"#+ Predict\n", original) and len(choices) > 1:
                text = section.partition("\n")[2].partition("<details>")[0]
                choices = [html.unescape(re.sub(r"</?(code|em)>", "", each)) for each in choices]
                questions.append(Question(lesson.title, _without_markdown(text), choices))
    return questions


def _without_markdown(text: str) -> str:
    text = re.sub(r"```\w*\n?|`", "", text)
    return re.sub(r"(?<![\w*])(\*{1,2})(\w[^*\n]*)\1", r"\2", text).strip()
