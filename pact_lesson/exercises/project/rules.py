"""What can be wrong with a script's work, read from the server's log."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...i18n import Message, say, say_counted
from ...practice import PracticeAPI
from ...practice.model import Entry
from ...practice.shop import Target
from ..parts import Finding, found
from ..values import short_list
from .watching import LOOK_EVERY, Pace, ScriptExit

MOST_REFUSED = 0.05  # of all calls
MOST_REPEATED = 100  # calls, after each stop
ADDRESS = say(
    'The server\'s address is in `os.environ["PRACTICE_URL"]`, and it is different in each check.',
    id="job-address",
)


class Job(NamedTuple):
    """One server, and each run of the script against it."""

    api: PracticeAPI
    pace: Pace
    endings: list[ScriptExit]

    def answered(self, status: int) -> list[Entry]:
        return [entry for entry in self.api.log if entry.reply.status == status]

    def by_run(self, status: int) -> list[Counter[Target]]:
        """For each run, how often each order got this status."""
        starts = [0, *(ending.calls for ending in self.endings)]
        return [
            Counter(
                entry.target
                for entry in self.api.log[start : ending.calls]
                if entry.target and entry.target.route == "ship" and entry.reply.status == status
            )
            for start, ending in zip(starts, self.endings, strict=False)
        ]

    @property
    def lost(self) -> list[Target]:
        shop = self.api.shop
        orders = (Target("ship", n) for n in range(shop.count) if n not in shop.bad)
        return [order for order in orders if order not in shop.done]

    @property
    def left_to_do(self) -> int:
        return self.api.count - len(self.api.shop.bad) - len(self.api.shop.done)

    @property
    def twice(self) -> list[Target]:
        return [order for order, times in self.api.shop.done.items() if times > 1]

    @property
    def repeated(self) -> list[int]:
        """For each run after the first, the orders that it called although they were done."""
        runs = self.by_run(200)
        return [len(runs[n].keys() & set().union(*runs[:n])) for n in range(1, len(runs))]

    def names(self, orders: Iterable[Target]) -> object:
        return short_list([f"`{self.api.shop.name_of(order)}`" for order in orders])


Rule = Callable[[Job], Finding | None]


def figures(job: Job) -> Message:
    return say(
        "Of {total:,} orders, {bad:,} have no valid address. Shipped: {shipped:,}. Lost: "
        "{lost:,}. Shipped twice: {twice:,}. Repeated after a stop: {repeated:,}. Refused: "
        "{refused:,}.",
        id="job-figures",
        total=job.api.count,
        bad=len(job.api.shop.bad),
        shipped=len(job.api.shop.done),
        lost=len(job.lost),
        twice=len(job.twice),
        repeated=sum(job.repeated),
        refused=len(job.answered(429)),
    )


def last_problem(entries: list[Entry]) -> Message | None:
    for _, request, reply in (each for each in entries[-1:] if each.reply.status >= 400):
        return say(
            "A reply to `{method} {path}` had the status {status}: `{error}`",
            id="job-last-problem",
            method=request.method,
            path=request.path,
            status=reply.status,
            error=reply.body["error"].replace("`", "'"),
        )
    return None


def makes_a_call(job: Job) -> Finding | None:
    if any(entry.target for entry in job.api.log):
        return None
    if job.api.log:
        text = say("No call was for a path that the API has.", id="job-wrong-path")
        return found("no call", text, last_problem(job.api.log))
    if job.endings[-1].how == "too slow":
        text = say(
            "The script was still running, but it had made no call. So the check stopped it.",
            id="job-idle",
        )
        return found("no call", text)
    text = say("No call from the script arrived at the server.", id="job-no-call")
    start = say("A script does nothing until it starts its code, with `asyncio.run(main())`.")
    is_silent = job.endings[-1].how == "finished" and not job.endings[-1].printed
    return found("no call", text, start if is_silent else ADDRESS)


def sends_the_key(job: Job) -> Finding | None:
    if any(entry.target and entry.target.route != "product" for entry in job.answered(200)):
        return None
    text = say(
        "No call that needs the key was accepted. The key is in "
        '`os.environ["PRACTICE_KEY"]`, and it is different in each check.',
        id="job-no-key",
    )
    return found("no key", text, last_problem(job.api.log))


def reads_every_page(job: Job) -> Finding | None:
    targets = {entry.target for entry in job.answered(200)}
    pages = job.api.shop.pages("orders")
    if (read := sum(Target("orders", page) in targets for page in range(pages))) == pages:
        return None
    text = say(
        "The script read {read} of the {pages} pages of orders.",
        id="job-pages",
        read=read,
        pages=pages,
    )
    first = sum(entry.target == Target("orders", 0) for entry in job.answered(200))
    if first > 1 == read:
        again = say(
            "It read the first page {times:,} times. To get the next page, a call must send the "
            "cursor from the page before.",
            id="job-same-page",
            times=first,
        )
        return found("missing page", text, again)
    problems = [entry for entry in job.api.log if entry.reply.status != 200]
    return found("missing page", text, last_problem(problems))


def keeps_to_the_limit(job: Job) -> Finding | None:
    refused, calls = len(job.answered(429)), len(job.api.log)
    if refused <= MOST_REFUSED * calls:
        return None
    text = say(
        "Of {calls:,} calls, the server refused {refused:,}. In this check, the limit was "
        "{quota:,} calls in any second. Every call counts, also a page or a retry.",
        id="job-refused",
        calls=calls,
        refused=refused,
        quota=job.api.quota,
    )
    return found("refused", text)


def ships_none_twice(job: Job) -> Finding | None:
    if not job.twice:
        return None
    text = say(
        "Shipped more than once: {orders}. Every call for one order needs the same "
        "`Idempotency-Key`, also in a later run of the script.",
        id="job-twice",
        orders=job.names(job.twice),
    )
    return found("done twice", text)


def _called_again(job: Job, status: int) -> list[Target]:
    """A few don't count: the script may have timed out before it heard the status."""
    runs = job.by_run(status)
    again = [order for run in runs for order, times in run.items() if times > 1]
    return again if len(again) > sum(map(len, runs)) / 2 else []


def leaves_bad_orders(job: Job) -> Finding | None:
    if not (again := _called_again(job, 422)):
        return None
    text = say(
        "These orders were tried again after the status 422, which never goes away: {orders}.",
        id="job-retried-bad",
        orders=job.names(again),
    )
    return found("retried needlessly", text)


def shares_the_orders(job: Job) -> Finding | None:
    if not (again := _called_again(job, 200)):
        return None
    text = say(
        "In one run, these orders got the status 200 more than once: {orders}. Does each order go "
        "to only one worker? Does the retry loop end after a success?",
        id="job-called-again",
        orders=job.names(again),
    )
    return found("repeated task", text)


def is_quick_enough(job: Job) -> Finding | None:
    if job.endings[-1].how != "too slow":
        return None
    text = say(
        "In {seconds} s, the script did not end, and it shipped fewer than {least:,} more "
        "orders. So the check stopped it.",
        id="job-too-slow",
        seconds=LOOK_EVERY,
        least=job.pace.least,
    )
    pace = say(
        "In its busiest second it made {peak:,} calls. The limit is different in each stage, "
        "and in this one it is {quota:,}.",
        id="job-pace",
        peak=job.api.report(0).load.peak,
        quota=job.api.quota,
    )
    look = say("Look at how many calls it has open at once, and at how long it waits.")
    ask = say("The script never asked `/account` for it.", id="job-never-asked")
    has_asked = any(e.target and e.target.route == "account" for e in job.answered(200))
    return found("too slow", text, pace, look if has_asked else ask)


def ends_well(job: Job) -> Finding | None:
    ending = job.endings[-1]
    if ending.how == "ignored Ctrl-C":
        text = say(
            "The script went on after Ctrl-C. Ctrl-C cancels your code, and `except:` or "
            "`except BaseException` catches that.",
            id="job-ignores-ctrl-c",
        )
        return found("cancellation ignored", text)
    # A script may well exit with 1 because some orders have no address.
    if ending.how == "failed" and (ending.error or job.left_to_do):
        return found("crash", say("The script ended with an error.", id="job-failed"))
    return None


def loses_nothing(job: Job) -> Finding | None:
    if not (lost := job.lost):
        return None
    text = say("Never shipped: {orders}.", id="job-lost", orders=job.names(lost))
    calls = [entry for entry in job.api.log if entry.target == lost[0]]
    why = say_counted(
        "The first of these had {count} call.",
        "The first of these had {count} calls.",
        count=len(calls),
    )
    if calls and len(job.endings) > 1 and calls[-1] not in job.api.log[job.endings[-2].calls :]:
        skipped = say(
            "That was before the script was stopped, and the next run skipped the order. Write an "
            "order to your file only after its reply has the status 200.",
            id="job-skipped",
        )
        return found("lost task", text, why, skipped)
    astray = [entry for entry in job.api.log if entry.target is None]
    return found("lost task", text, why, last_problem(calls or astray))


def goes_on_where_it_was(job: Job) -> Finding | None:
    if (most := max(job.repeated, default=0)) <= MOST_REPEATED:
        return None
    text = say(
        "After a stop, the script called {repeated:,} orders again that were already shipped. The "
        "most allowed is {most}. Write each order to a file as soon as it is done, flush the "
        "file, and skip those orders in the next run.",
        id="job-repeated",
        repeated=most,
        most=MOST_REPEATED,
    )
    return found("repeated task", text)
