"""What `check` has found, and the words that tell it."""

import re
import textwrap
from dataclasses import dataclass, field, replace

from IPython.core.getipython import get_ipython
from IPython.display import display

from ..course.help_link import show_help_link
from ..course.links import link_to
from ..i18n import Message, language, paragraph, say, say_counted
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy, name_of
from ..stepper.widget import Stepper, step_through
from ..views.timeline import show
from .ideas import Idea
from .judge import all_cases
from .parts import Case, Exercise, Finding
from .running.answer_run import on_a_fresh_service

WIDTH = 85  # JupyterLab breaks a longer line in the middle of a word


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """In a notebook it shows its message and, where they help, both timelines."""

    function: Strategy
    exercise: Exercise
    case: Case | None = None  # the simplest that failed
    finding: Finding | None = None  # what was wrong in that case
    hint: Finding | None = None  # about a small edit that passed every case
    idea: Idea | None = None  # that the run, or the hint, shows to be misunderstood
    score: Message | None = None
    printed: str = ""  # the first lines that the function printed, in one case
    run: Run | None = None
    expected: Run | None = None
    # The execution counts of the cells that have shown it, so that each shows it only once.
    shown_in: set[object] = field(default_factory=set, init=False)

    @property
    def passed(self) -> bool:
        return self.finding is None

    @property
    def cause(self) -> str | None:
        """The kind of mistake, such as "order of results". It is the same in every language."""
        return (self.hint and self.hint.cause) or (self.finding and self.finding.cause)

    @property
    def message(self) -> str:
        return "\n".join(map(str, self._lines()))

    def step_through(self) -> Stepper:
        """Open the case that failed, or else the first case, in `step_through`."""
        case = self.case or self.exercise.cases[0]
        return step_through(on_a_fresh_service(self.function, self.exercise, case))

    def with_timelines(self, run: Run, expected: Run) -> "Verdict":
        labels = self.exercise.labels or run.labels
        return replace(
            self,
            run=replace(run, name=str(say("yours")), labels=labels),
            expected=replace(expected, name=str(say("expected")), labels=labels),
        )

    def show_if_failed(self) -> None:
        """A notebook shows only a cell's last value, and `check` may stand anywhere in the cell."""
        if not self.passed and get_ipython():
            self._ipython_display_()

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message + self._prints()

    def _ipython_display_(self) -> None:
        if shell := get_ipython():
            if shell.execution_count in self.shown_in:
                return
            self.shown_in.add(shell.execution_count)
        print(wrapped(self.message) + self._prints())
        if link := self.idea and link_to(self.idea.lesson, self.idea.heading):
            words = say("Read about this again: {link}", link=link)
            display({"text/markdown": str(words), "text/plain": str(words)}, raw=True)
        if self.run and self.expected:
            show([self.run, self.expected])
        if self.case:
            show_help_link()

    def _lines(self) -> list[object]:
        name = name_of(self.function)
        if self.finding is None:
            count = len(all_cases(self.exercise))
            score = [self.score] if self.score else []
            passed = say_counted(
                "{name}: passed its one case.",
                "{name}: passed all {count} cases.",
                count=count,
                name=name,
            )
            return [passed, *score]
        if self.case is None:
            heading = say("{name}: not attempted yet.", name=name)
            return [heading, *_told(self.finding)]
        cause = language().gettext(self.cause or "")
        options = ", ".join(f"{option}={value!r}" for option, value in self.case.options.items())
        about = "; ".join(map(str, filter(None, [*self.case.about, options])))
        lines: list[object] = [
            say("{name}: not yet ({cause}).", name=name, cause=cause),
            say("The case: {about}.", about=about),
        ]
        lines += [paragraph(self.finding.texts)]
        if self.finding.places:
            lines += [say("Where it happened:"), *_quoted(self.finding)]
        if self.idea:
            lines += [self.idea.explanation]
        offer = say("To watch this case one step at a time, write `check(...).step_through()`.")
        return [*lines, *_told(self.hint)] if self.hint else [*lines, offer]

    def _prints(self) -> str:
        if not self.printed:
            return ""
        heading = say("In that case, your function printed:")
        if self.passed:
            heading = say("In the first case, your function printed:")
        return f"\n\n{heading}\n{textwrap.indent(self.printed, '  ')}"


def _told(finding: Finding | None) -> list[str]:
    if finding is None or not finding.texts:
        return []
    return [paragraph(finding.texts), *_quoted(finding)]


def _quoted(finding: Finding) -> list[str]:
    return [f"  {place.quote()}" for place in finding.places]


def wrapped(message: str) -> str:
    """Code stays in one piece: the quoted lines, and whatever is between backticks."""

    def fill(line: str) -> str:
        glued = re.sub(r"`[^`]*`|\d s\b", _glue, line)
        return textwrap.fill(glued, WIDTH, break_long_words=False, break_on_hyphens=False)

    lines = (line if line.startswith("  ") else fill(line) for line in message.splitlines())
    return "\n".join(lines).replace("\0", " ")


def _glue(words: re.Match[str]) -> str:
    return words[0].replace(" ", "\0") if len(words[0]) < WIDTH else words[0]
