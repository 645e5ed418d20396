"""The second project: its stages, and what can be wrong with a script that adds the points."""

from dataclasses import replace

from ...i18n import Message, say
from ...practice import PracticeAPI
from ...practice.model import Entry
from ...practice.points import ROWS_IN_A_CALL
from ...practice.shop import Target
from ..parts import Finding, found
from ..values import short_list
from . import rules
from .rules import Job, last_problem
from .stages import QUICK, Stage
from .watching import LOOK_EVERY, Pace


def _calls(job: Job, route: str) -> list[Entry]:
    return [entry for entry in job.api.log if entry.target and entry.target.route == route]


def _lost(job: Job) -> list[int]:
    shop = job.api.shop
    owed = (customer for customer in range(shop.count) if customer not in shop.bad)
    return [customer for customer in owed if Target("points", customer) not in shop.done]


def _figures(job: Job) -> Message:
    return say(
        "Of {total:,} customers, {bad:,} have closed their account. Got their points: {added:,}. "
        "Lost: {lost:,}. Got them twice: {twice:,}. Tokens: {tokens:,}. Refused: {refused:,}.",
        total=job.api.count,
        bad=len(job.api.shop.bad),
        added=len(job.api.shop.done),
        lost=job.left_to_do,
        twice=len(job.twice),
        tokens=len(job.api.points.tokens),
        refused=len(job.answered(429)),
    )


def _gets_a_token(job: Job) -> Finding | None:
    if job.api.points.tokens:
        return None
    text = say(
        'The script got no token. The key is in `os.environ["PRACTICE_KEY"]`, and it is '
        "different in each check."
    )
    return found("no key", text, last_problem(job.api.log))


def _reads_the_export(job: Job) -> Finding | None:
    points = job.api.points
    if len(points.rows_read) == job.api.count:
        return None
    if not points.exports:
        text = say("The script started no export.")
    elif points.rows_read:
        text = say(
            "The script read {read:,} of the export's {total:,} rows.",
            read=len(points.rows_read),
            total=job.api.count,
        )
    elif len(points.exports) <= job.api.stuck:
        text = say("The script's export was never ready, and the script did not start another.")
    else:
        text = say("The script never asked for an export at a time when it was ready.")
    return found("missing page", text, last_problem(job.api.log))


def _adds_none_twice(job: Job) -> Finding | None:
    if not job.twice:
        return None
    text = say(
        "These customers got their points more than once: {customers}. A row with the status "
        "`added` must not be sent again. A request that got no answer must be repeated with the "
        "same `Idempotency-Key`.",
        id="points-twice",
        customers=short_list(sorted(target.number for target in job.twice)),
    )
    return found("done twice", text)


def _leaves_closed_accounts(job: Job) -> Finding | None:
    attempts = job.api.points.attempts
    again = sorted(each for each in job.api.shop.bad if attempts[each] > 1)
    if not again:
        return None
    text = say(
        "These customers were sent again after the status `closed`, which never goes away: "
        "{customers}.",
        customers=short_list(again),
    )
    return found("retried needlessly", text)


def _shares_its_token(job: Job) -> Finding | None:
    expiries, life = list(job.api.points.tokens.values()), job.api.token_life
    # A script may renew its token when half of its life is over, and its first call may be lost.
    most = 3 + int(2 * (expiries[-1] - expiries[0]) / life) if expiries else 0
    if len(expiries) <= most:
        return None
    text = say(
        "The script got {count:,} tokens within {seconds:.0f} s, although each is good for "
        "{life:g} s. All the workers should share one token, and only one of them should renew it.",
        count=len(expiries),
        seconds=max(1, expiries[-1] - expiries[0]),
        life=life,
    )
    return found("needless log-in", text)


def _same_answer_again(job: Job) -> Message | None:
    if max(job.api.points.repeats.values(), default=0) < 3:
        return None
    return say(
        "The script sent one request many times with the same `Idempotency-Key`, so the server "
        "only repeated its first answer. To try the busy rows again, use a new key.",
        id="points-same-answer",
    )


def _is_quick_enough(job: Job) -> Finding | None:
    if job.endings[-1].how != "too slow":
        return None
    text = say(
        "In {seconds} s, the script did not end, and fewer than {least:,} more customers got "
        "their points. So the check stopped it.",
        seconds=LOOK_EVERY,
        least=job.pace.least,
    )
    sizes = [len(entry.reply.body.get("results", ())) for entry in _calls(job, "points")]
    small = say(
        "Its largest call had {rows} of the {most} rows that one call may have.",
        id="points-small-calls",
        rows=max(sizes, default=0),
        most=ROWS_IN_A_CALL,
    )
    why = small if 0 < max(sizes, default=0) < ROWS_IN_A_CALL / 2 else _same_answer_again(job)
    return found("too slow", text, why or last_problem(job.api.log))


def _loses_nothing(job: Job) -> Finding | None:
    if not (lost := _lost(job)):
        return None
    text = say("These customers never got their points: {customers}.", customers=short_list(lost))
    busy = say(
        "The first of these had the status `busy` when its row was last sent.", id="points-busy"
    )
    if job.api.points.attempts[lost[0]]:
        return found("lost task", text, busy, _same_answer_again(job))
    problems = [entry for entry in _calls(job, "points") if entry.reply.status >= 400]
    astray = [entry for entry in job.api.log if entry.target is None]
    never = say("No call that the server accepted had the first of these in it.")
    return found("lost task", text, never, last_problem(astray or problems))


CALM = PracticeAPI(1200, quota=10, latency=QUICK)
FAILING_ROWS = replace(CALM, busy=0.1, bad=0.02)
EXPIRING = replace(FAILING_ROWS, count=2000, token_life=2)
BAD_DAY = replace(EXPIRING, outage=2, slow=0.15, stuck=1)
# One row in each call is too slow for this. The head start allows for an export that is stuck.
PACE = Pace(least=400, head_start=10)
WHOLE_JOB = (
    _adds_none_twice,
    _leaves_closed_accounts,
    _shares_its_token,
    rules.keeps_to_the_limit,
    _reads_the_export,
    _is_quick_enough,
    rules.ends_well,
    _loses_nothing,
)
STAGES = (
    Stage(say("Stage 1, a token"), CALM, (rules.makes_a_call, _gets_a_token), PACE),
    Stage(say("Stage 2, the export"), CALM, (_reads_the_export,), PACE),
    Stage(say("Stage 3, all the points"), CALM, WHOLE_JOB, PACE, _figures),
    Stage(say("Stage 4, rows that fail"), FAILING_ROWS, WHOLE_JOB, PACE, _figures),
    Stage(say("Stage 5, a token that expires"), EXPIRING, WHOLE_JOB, PACE, _figures),
    Stage(say("Stage 6, a bad day"), BAD_DAY, WHOLE_JOB, PACE, _figures),
)
