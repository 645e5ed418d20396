"""The `pact-lesson` command."""

import argparse
import asyncio
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from .control.arguments import not_negative, whole
from .control.batches import pact
from .course import outbox
from .course.files import Course
from .course.handout import COURSE, hand_out
from .course.lab import open_lab
from .course.selection import COURSES, DEFAULT
from .course.store import LANGUAGE, AttendeeStore
from .i18n import languages, say, speak
from .simulation.scenarios.delete_users import DeleteUsers
from .simulation.simulate import simulate
from .site.build import build_site, is_current
from .site.tools import BuildError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")

    def add_language(self) -> None:
        self.add_argument("--lang", choices=languages(), default="en", help="default: %(default)s")

    def add_course(self) -> None:
        self.add_language()
        self.add_argument(
            "--course",
            metavar="NAME",
            help=f"{', '.join(COURSES)}, or your own folder of notebooks and helper files",
        )


def _course(parser: Parser, options: argparse.Namespace, usual: str = DEFAULT) -> Course:
    """The course that --course names, or else the `usual` one."""
    speak(options.lang)
    if options.course is None and usual in COURSES:
        return Course(language=options.lang, selection=usual)
    course = Course.named(options.course or usual, options.lang)
    try:
        dangling = course.dangling_references()
    except ValueError as error:
        parser.error(
            f"{error} Choose a course with --course." if not options.course else str(error)
        )
    for name, references in dangling.items():
        print(f"{name} refers to what this course lacks: {', '.join(references)}", file=sys.stderr)
    return course


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))


def main(argv: Sequence[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Windows writes to a pipe in its code page
    commands = {"demo": demo, "site": site, "practice": practice, "check": check, "room": room}
    if argv and argv[0] in commands:
        commands[argv[0]](argv[1:])
    else:
        workshop(argv)


def workshop(argv: Sequence[str]) -> None:
    parser = Parser(
        prog="pact-lesson",
        description="Copy the notebooks that are missing into a folder, and open JupyterLab there.",
        epilog="Other options go to JupyterLab, such as --no-browser or --port 8890. "
        "`pact-lesson demo` runs the talk's strategies without a browser. "
        "`pact-lesson site FOLDER` builds the workshop as a static site. "
        "`pact-lesson practice` serves the practice API. "
        "`pact-lesson check job.py` judges a project. "
        "`pact-lesson room` is a server for a class.",
        allow_abbrev=False,
    )
    parser.add_course()
    parser.add_argument("--dir", type=_path, help="default: pact-workshop, or pact-workshop-es")
    parser.add_argument("--copy-only", action="store_true", help="don't start JupyterLab")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('pact-lesson')}")
    options, passed = parser.parse_known_args(argv)
    if passed and not passed[0].startswith("-"):
        parser.error(f"unknown command {passed[0]!r}. See --help; --dir names a folder.")
    folder = options.dir or Path(f"pact-workshop-{options.lang}".removesuffix("-en"))
    course = _course(parser, options, AttendeeStore(folder).peek(COURSE) or DEFAULT)
    try:
        copied, different = hand_out(course, folder, renew=options.course is not None)
    except ValueError as error:
        parser.error(str(error))
    except OSError as error:
        parser.error(f"can't put the notebooks in {folder}: {error.strerror}")
    print(say("Notebooks are in {folder} ({new} newly copied).", folder=folder, new=len(copied)))
    if different:
        print(say("Kept your own {names}.", names=", ".join(different)))
        print(say("For a fresh copy of one, rename or delete it and run this again."))
    if not options.copy_only:
        open_lab(folder, passed)


def site(argv: Sequence[str]) -> None:
    parser = Parser(
        prog="pact-lesson site",
        description="Build the workshop as a static site, in which Python runs in the browser.",
    )
    parser.add_argument("folder", type=_path, help="new, empty, or built by this before")
    parser.add_course()
    options = parser.parse_args(argv)
    size = _build(parser, folder := options.folder, _course(parser, options))
    print(f"The site is in {folder} ({size / 1e6:.0f} MB). To try it on this computer, run:")
    print(f'  pact-lesson room --site "{folder}"')


def _build(parser: Parser, folder: Path, course: Course) -> int:
    try:
        return build_site(folder, course, partial(print, flush=True))
    except (BuildError, ValueError) as error:
        parser.error(str(error))
    except OSError as error:
        parser.error(f"can't build the site in {folder}: {error}")


def room(argv: Sequence[str]) -> None:
    parser = Parser(
        prog="pact-lesson room",
        description="Serve the site, the instructor's board and the class's game, at one address.",
    )
    parser.add_course()
    add = parser.add_argument
    add("--ip", default="127.0.0.1", metavar="ADDRESS", help="yours on the room's network")
    add("--port", type=int, default=8430, help="default: %(default)s")
    add("--url", help="the address that attendees use, if it is another, as behind a proxy")
    add("--dir", type=_path, default="pact-room", help="for its record; default: %(default)s")
    sites = parser.add_mutually_exclusive_group()
    sites.add_argument("--site", type=_path, metavar="FOLDER", help="serve this built site")
    sites.add_argument("--no-site", action="store_true", help="for desktop attendees only")
    options = parser.parse_args(argv)
    if options.ip in ("0.0.0.0", "::", "") and not options.url:
        parser.error(f"attendees can't open {options.ip!r}. Give your own address, or add --url.")
    if options.site and not (options.site / "lab" / "index.html").is_file():
        parser.error(f"{options.site} is not a built site.")

    from .room.command import serve

    course, site = _course(parser, options), options.site
    try:
        port = whole("--port", options.port, 0, 65_535)
        if not (site or options.no_site) and not is_current(site := options.dir / "site", course):
            _build(parser, site, course)
        with suppress(KeyboardInterrupt):
            file = options.dir / "room.jsonl"
            asyncio.run(serve(file, course, site, options.ip, port, options.url))
    except ValueError as error:
        parser.error(str(error))
    except OSError as error:
        parser.error(f"can't open the room at {options.ip}, port {options.port}: {error}")


def practice(argv: Sequence[str]) -> None:
    parser = Parser(
        prog="pact-lesson practice",
        description="Serve the practice API and its documentation on this computer.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--port", type=int, default=8429, help="0 for any that is free")
    parser.add_argument(
        "--orders", type=int, default=210, metavar="N", help="and as many customers"
    )
    parser.add_argument("--quota", type=int, default=30, metavar="N", help="calls in any second")
    parser.add_argument("--calm", action="store_true", help="without any faults")
    parser.add_language()
    options = parser.parse_args(argv)
    speak(options.lang)

    from .practice import PracticeAPI
    from .practice.standalone import serve

    faults: dict[str, Any] = {"outage": 2, "slow": 0.01, "bad": 0.01, "busy": 0.1, "token_life": 5}
    try:
        port = whole("--port", options.port, 0, 65_535)
        count = whole("--orders", options.orders, 0, 1_000_000)
        api = PracticeAPI(
            count, quota=whole("--quota", options.quota), **({} if options.calm else faults)
        )
    except ValueError as error:
        parser.error(str(error))
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(
                serve(api, port, Course(language=options.lang).notebook("practice_api.ipynb"))
            )
    except OSError as error:
        parser.error(f"can't listen on port {port}: {error.strerror}. Choose another with --port.")


def check(argv: Sequence[str]) -> None:
    parser = Parser(
        prog="pact-lesson check",
        description="Run your script against the practice API, stop it, and run it again.",
    )
    parser.add_argument("script", metavar="job.py")
    parser.add_argument(
        "--project", choices=["orders", "points"], default="orders", help="default: %(default)s"
    )
    parser.add_argument(
        "--stages", type=int, choices=range(1, 7), default=6, metavar="N", help="only the first N"
    )
    parser.add_argument("--lang", choices=languages(), help="default: that of the script's folder")
    options = parser.parse_args(argv)

    from .exercises import check_job

    speak(options.lang or AttendeeStore(_path(options.script).parent).peek(LANGUAGE) or "en")

    async def passes() -> bool:
        verdict = await check_job(
            options.script, project=options.project, stages=options.stages, report=report
        )
        await outbox.finish(2)
        return verdict.passed

    report = partial(print, flush=True)
    try:
        sys.exit(0 if asyncio.run(passes()) else 1)
    except OSError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def demo(argv: Sequence[str]) -> None:
    parser = Parser(
        prog="pact-lesson demo",
        description="Run the talk's strategies against the simulated API, and draw them.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--concurrency", type=int, default=10, metavar="N", help="batch size")
    parser.add_argument("--interval", type=float, default=1, metavar="S", help="between batches")
    parser.add_argument("--users", type=int, default=100, metavar="N", help="users to delete")
    parser.add_argument("--out", type=Path, default="timeline.png", help="the picture")
    options = parser.parse_args(argv)
    try:
        size = whole("--concurrency", options.concurrency)
        interval = not_negative("--interval", options.interval, most=86_400)
        api = DeleteUsers(whole("--users", options.users, most=1_000_000))
    except ValueError as error:
        parser.error(str(error))
    if options.out.suffix.lower() not in (".png", ".svg", ".pdf"):
        parser.error(f"--out must end in .png, .svg or .pdf, not {options.out.name!r}")

    from .views import compare  # slow to import, so after the checks

    steps = {
        "all at once": (api.users, 0),
        "series": (1, 0),
        f"batches of {size}": (size, 0),
        f"batches of {size}, {interval:g} s apart": (size, interval),
    }
    board = compare(
        {
            name: simulate(pact, api, concurrency=concurrency, interval=wait, fail_fast=False)
            for name, (concurrency, wait) in steps.items()
        }
    )
    try:
        board.figure.savefig(os.path.expanduser(options.out))
    except OSError as error:
        parser.error(f"can't write {options.out}: {error.strerror}")
    print(board.table)
    print(f"Wrote {options.out}")
