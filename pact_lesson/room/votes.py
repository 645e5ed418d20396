"""The room's votes. They are kept only in memory, and nothing connects one with a name."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ..i18n import say
from .questions import Question

MOST_VOTERS = 500


class Votes:
    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = questions
        self._asked: int | None = None  # which question
        self._id = ""  # of the vote that is open, if one is
        self._choices: dict[str, int] = {}  # by the random name that a browser has given itself
        self._results: defaultdict[int, list[Counter[int]]] = defaultdict(list)

    def open(self, question: int) -> None:
        self.close()
        self._asked, self._id = question, secrets.token_hex(4)

    def close(self) -> None:
        if self._asked is not None and self._id:
            earlier = filter(None, self._results[self._asked])  # without those that nobody voted in
            self._results[self._asked] = [*earlier, Counter(self._choices.values())]
        self._id, self._choices = "", {}

    def cast(self, vote: str, voter: str, choice: int) -> bool:
        """A voter may change their mind until the vote is closed."""
        if self._asked is None or not self._id or vote != self._id:
            return False
        has_room = voter in self._choices or len(self._choices) < MOST_VOTERS
        if is_counted := has_room and 0 <= choice < len(self.questions[self._asked].choices):
            self._choices[voter] = choice
        return is_counted

    def for_a_voter(self) -> dict[str, Any]:
        if self._asked is None or not self._id:
            return {"id": ""}
        return {"id": self._id, **self.questions[self._asked]._asdict()}

    def for_the_board(self) -> dict[str, Any]:
        """While a vote is open it has no counts, not even earlier ones, which would sway people."""
        if self._asked is None:
            return {"is_open": False, "text": "", "choices": [], "counts": [], "status": ""}
        question = self.questions[self._asked]
        results = [] if self._id else self._results[self._asked][-2:]
        status = say("Votes so far: {count}.", count=len(self._choices))
        if not self._id:
            status = say("The vote is closed.")
        if len(results) > 1:
            status = say("The vote is closed. The grey bars are the vote before it.")
        return {
            **question._asdict(),
            "is_open": bool(self._id),
            "counts": [[each[n] for n in range(len(question.choices))] for each in results],
            "status": str(status),
        }
