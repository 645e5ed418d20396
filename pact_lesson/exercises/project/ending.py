"""What can be told from how a script ended. That comes before anything that the server saw."""

import re

from ...i18n import Message, say
from ..parts import Finding, found
from ..values import shortened
from .rules import ADDRESS, Job, last_problem

# A crash explains work that is missing, but not these.
ALSO_WRONG = ("done twice", "retried needlessly", "repeated task", "refused", "needless log-in")
CANNOT_CONNECT = ("ConnectError", "ClientConnector", "UnsupportedProtocol", "InvalidURL")
# The errors with which a script gives up after a bad reply, or stumbles over one.
AFTER_A_BAD_REPLY = ("RuntimeError", "Exception", "AssertionError", "KeyError")


def explained(job: Job, finding: Finding) -> Finding:
    """The finding of a stage that has failed, or else the ending that led to it."""
    ending = job.endings[-1]
    if ending.error:
        text = say(
            "The script ended with this error: `{error}`.",
            id="job-crashed",
            error=shortened(ending.error).replace("`", "'").rstrip("."),
        )
        if finding.cause in ALSO_WRONG or (finding.cause == "no key" and job.answered(401)):
            return found("crash", text, *finding.texts)
        return found("crash", text, _behind(ending.error, job))
    if not job.api.log and "was never awaited" in ending.printed:
        text = say(
            "The script called an async function, but nothing ran it. A script starts its event "
            "loop with `asyncio.run(main())`. Inside that, each call needs its `await`.",
            id="job-never-awaited",
        )
        return found("never awaited", text)
    return finding


def _behind(error: str, job: Job) -> Message | None:
    if "'await' outside" in error or "'async with' outside" in error:
        return say(
            "A notebook allows `await` outside a function, but a script does not. Put that code "
            "in `async def main():`, and end the script with `asyncio.run(main())`.",
            id="job-top-level-await",
        )
    if error.startswith(CANNOT_CONNECT) and not job.api.log:
        return ADDRESS
    lately = [each for each in job.api.log[-job.api.quota :] if each.reply.status >= 400]
    named = [each for each in lately if re.search(rf"(?<![\w:/=.-]){each.reply.status}\b", error)]
    if not named and error.startswith(AFTER_A_BAD_REPLY):
        named = [each for each in lately if each.reply.status != 422]
    return last_problem(named)
