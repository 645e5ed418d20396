"""The project's six stages, and the report on a script."""

import os
import re
import secrets
import shutil
import tempfile
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ...course.help_link import show_help_link
from ...course.progress import record_verdict
from ...course.store import attendee_store
from ...i18n import Message, paragraph, say
from ...practice import PracticeAPI
from ...practice.server import HAS_SOCKETS
from ...simulation.runs.run import Run
from ...simulation.simulate import run_of
from ...views.timeline import show
from ..blanks import CAUSE as NOT_ATTEMPTED
from ..parts import Finding, found
from ..verdict import wrapped
from . import rules
from .ending import explained
from .rules import Job, Rule
from .watching import Stop

LAST_LINES = 12  # of what the script printed
QUICK = (0.01, 0.03)
SMALL = PracticeAPI(210, quota=30, latency=QUICK)
LARGE = PracticeAPI(10_000, quota=1000, latency=QUICK, outage=2, slow=0.001, bad=0.01)
STOPPED = PracticeAPI(1200, quota=300, latency=QUICK, bad=0.01)
WHOLE_JOB = (
    rules.ships_none_twice,
    rules.leaves_bad_orders,
    rules.shares_the_orders,
    rules.keeps_to_the_limit,
    rules.ends_well,
    rules.loses_nothing,
    rules.goes_on_where_it_was,
)


class Stage(NamedTuple):
    title: Message
    api: PracticeAPI  # stages with the same settings are judged by the same run
    rules: tuple[Rule, ...]  # causes before their effects
    stops: tuple[Stop, ...] = ()


STAGES = (
    Stage(say("Stage 1, one call"), SMALL, (rules.makes_a_call,)),
    Stage(say("Stage 2, the key"), SMALL, (rules.sends_the_key,)),
    Stage(say("Stage 3, all the pages"), SMALL, (rules.reads_every_page,)),
    Stage(say("Stage 4, the limit"), SMALL, WHOLE_JOB),
    Stage(say("Stage 5, 10,000 orders"), LARGE, WHOLE_JOB),
    Stage(
        say("Stage 6, being stopped"),
        STOPPED,
        WHOLE_JOB,
        (Stop(300, gently=True), Stop(800, gently=False)),
    ),
)


@dataclass(frozen=True, repr=False)
class JobVerdict:
    """In a notebook it shows the timeline of the run that failed."""

    stages: int  # that the script has passed
    finding: Finding | None  # in the stage after those
    run: Run | None

    @property
    def passed(self) -> bool:
        return self.finding is None

    @property
    def cause(self) -> str | None:
        return self.finding and self.finding.cause

    def _ipython_display_(self) -> None:
        if self.run and self.run.spans:
            show([self.run])
        if self.finding:
            show_help_link()


async def check_job(
    path: str | os.PathLike[str],
    *,
    stages: int = len(STAGES),
    report: Callable[[str], object] = print,
    real: bool = HAS_SOCKETS,
) -> JobVerdict:
    """Take the script through the first `stages`, and report on each, until one fails.

    With `real=False`, as in a browser, it runs on the virtual clock and can't be stopped.
    """
    script = (await attendee_store().fetch(Path(path).expanduser())).resolve()
    if text := _nothing_to_run(script, path):
        report(wrapped(str(text)))
        return JobVerdict(0, found(NOT_ATTEMPTED, text), None)
    jobs: dict[PracticeAPI, Job] = {}
    finding, run, passed = None, None, 0
    for stage in STAGES[:stages]:
        if stage.stops and not real:
            text = say(
                "{stage}: not checked, because it needs a real process. Download your script, and "
                "check it on a computer where the workshop is installed.",
                id="stage-needs-a-process",
                stage=stage.title,
            )
            report(wrapped(str(text)))
            break
        job = jobs[stage.api] = jobs.get(stage.api) or await _run(script, stage, real)
        finding = next(filter(None, (rule(job) for rule in stage.rules)), None)
        finding = finding and explained(job, finding)
        report(_told(stage, job, finding))
        if finding:
            ended = max((span.end for span in job.api.recorder.spans()), default=0)
            run = run_of(job.api, script.name, ended)
            break
        passed += 1
    if finding or stages >= len(STAGES):
        record_verdict(attendee_store(script.parent), ["job"], finding and finding.cause)
    return JobVerdict(passed, finding, run)


def _nothing_to_run(script: Path, name: object) -> Message | None:
    if not script.is_file():
        return say(
            "Not attempted yet: there is no file `{path}` here.", id="job-no-file", path=name
        )
    if script.read_bytes().strip():
        return None
    return say(
        "Not attempted yet: `{path}` is empty. If you have written in it, save it with Ctrl+S.",
        id="job-empty",
        path=name,
    )


async def _run(script: Path, stage: Stage, real: bool) -> Job:
    if real:
        from .as_a_process import run
    else:
        from .in_process import run
    api = replace(stage.api, key=secrets.token_hex(8))
    # A copy in an empty folder, so that the script neither reads nor changes its earlier results.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(script, folder))
        return Job(api, await run(copy, script.parent, api, stage.stops))


def _told(stage: Stage, job: Job, finding: Finding | None) -> str:
    figures = [textwrap.indent(wrapped(str(job.figures)), "  ")] * (stage.rules is WHOLE_JOB)
    if finding is None:
        passed = say("{stage}: passed.", stage=stage.title)
        return "\n".join([str(passed), *figures])
    heading = say("{stage}: not yet.", stage=stage.title)
    lines = [str(heading), *figures, wrapped(paragraph(finding.texts))]
    if printed := _without_library_frames(job.endings[-1].printed):
        lines += ["", str(say("The script's last lines were:"))]
        lines += [textwrap.indent("\n".join(printed[-LAST_LINES:]), "  ")]
    return "\n".join(lines)


def _without_library_frames(printed: str) -> list[str]:
    """In a traceback, only the script itself has a name without a folder."""
    kept, hidden = [], False
    for line in printed.strip().splitlines():
        text = re.sub(r"^ +\| ", "", line)  # the margin of an ExceptionGroup
        if text.startswith('  File "'):
            hidden = bool(set(text.split('"')[1]) & set("/\\<"))
        elif not text.startswith("    "):
            hidden = False
        if not hidden and text.strip("^~+- "):
            kept.append(text)
    return kept
