"""The questions that a course gives, and the votes on them."""

import nbformat
import pytest

from pact_lesson import speak
from pact_lesson.course.files import Course
from pact_lesson.room.questions import Question, questions_of
from pact_lesson.room.votes import MOST_VOTERS, Votes
from pact_lesson.views.talk import PRESETS

OWN = """## Predict

Is **this** `x < 2*3`?

<details><summary>It is <code>a &lt; b</code></summary>

No.

</details>
<details><summary>Never</summary>

Yes.

</details>

## Next

<details><summary>A hint</summary></details>"""


def test_an_instructors_own_prediction_is_a_question(tmp_path):
    cells = [nbformat.v4.new_markdown_cell(text) for text in ("# Mine", OWN)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "1.ipynb")
    own, *scenes = questions_of(Course(tmp_path))
    assert own == ("Mine", "Is this x < 2*3?", ["It is a < b", "Never"])
    assert len(scenes) == len(PRESETS)


@pytest.mark.parametrize("language", ["en", "es"])
def test_every_prediction_of_the_talk_has_three_choices(language):
    speak(language)
    try:
        questions = questions_of(Course(language=language, selection="talk"))[: -len(PRESETS)]
    finally:
        speak("en")
    assert [len(each.choices) for each in questions] == [3] * 7
    assert all("?" in each.text and "<" not in each.text for each in questions)


def test_counts_show_only_after_the_close_and_a_vote_can_be_taken_again():
    votes = Votes([Question("title", "text", ["a", "b"])])
    votes.open(0)
    first = votes.for_a_voter()["id"]
    assert all(votes.cast(first, *ballot) for ballot in (("x", 0), ("y", 0), ("x", 1)))
    assert (votes.cast(first, "z", 2), votes.for_the_board()["counts"]) == (False, [])
    votes.close()
    assert (votes.cast(first, "z", 0), votes.for_the_board()["counts"]) == (False, [[1, 1]])
    votes.open(0)
    assert (votes.cast(first, "z", 0), votes.for_the_board()["counts"]) == (False, [])
    for voter in range(MOST_VOTERS + 5):
        votes.cast(votes.for_a_voter()["id"], str(voter), 1)
    votes.close()
    assert votes.for_the_board()["counts"] == [[1, 1], [0, MOST_VOTERS]]


def test_a_vote_that_nobody_answered_is_not_shown_with_the_counts_of_an_earlier_one():
    votes, shown = Votes([Question("title", "text", ["a", "b"])]), []
    for choices in ([0], [], [1]):
        votes.open(0)
        for choice in choices:
            votes.cast(votes.for_a_voter()["id"], "x", choice)
        votes.close()
        shown.append(votes.for_the_board()["counts"])
    assert shown == [[[1, 0]], [[1, 0], [0, 0]], [[1, 0], [0, 1]]]


def test_a_voter_gets_every_fact_that_the_projector_shows():
    (scene,) = (each for each in questions_of(Course()) if "Past batches" in each.title)
    assert "10 calls a second" in scene.text and "arrives within 0.05 s" in scene.text
