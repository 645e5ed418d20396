"""Takes a script through the stages of a project, and reports on each."""

import os
import re
import secrets
import shutil
import tempfile
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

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
from . import points
from . import stages as first_project
from .ending import explained
from .rules import Job
from .stages import Stage

LAST_LINES = 12  # of what the script printed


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
    project: str = "orders",
    stages: int = 6,
    report: Callable[[str], object] = print,
    real: bool = HAS_SOCKETS,
) -> JobVerdict:
    """Take the script through the first `stages`, and report on each, until one fails.

    With `real=False`, as in a browser, it runs on the virtual clock and can't be stopped.
    """
    projects = {"orders": first_project.STAGES, "points": points.STAGES}
    if project not in projects:
        raise ValueError(f'project must be "orders" or "points", not {project!r}')
    script = (await attendee_store().fetch(Path(path).expanduser())).resolve()
    if text := _nothing_to_run(script, path):
        report(wrapped(str(text)))
        return JobVerdict(0, found(NOT_ATTEMPTED, text), None)
    jobs: dict[PracticeAPI, Job] = {}
    finding, run, passed = None, None, 0
    for stage in projects[project][:stages]:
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
    if finding or stages >= len(projects[project]):
        name = "job" if project == "orders" else project  # as the outline and the notes have it
        record_verdict(attendee_store(script.parent), [name], finding and finding.cause)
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
    # On Windows, a file in it may still be open for a moment after the script has ended.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(shutil.copy(script, folder))
        return Job(api, stage.pace, await run(copy, script.parent, api, stage.pace, stage.stops))


def _told(stage: Stage, job: Job, finding: Finding | None) -> str:
    figures = [textwrap.indent(wrapped(str(stage.figures(job))), "  ")] if stage.figures else []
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
