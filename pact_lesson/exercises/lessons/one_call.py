"""One email, sent exactly once: its key, its retry loop, and the two together."""

import asyncio
import time
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import pairwise
from typing import Any

import httpx2

from ...i18n import Message, filled, say, say_counted
from ...practice import PracticeAPI
from ...practice.model import as_a_date
from ...practice.shop import Problem, Reply, Request, Target
from ...simulation.runs.run import TOLERANCE
from .. import ideas
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import calls, delivery, outcome, timing
from ..script import AnyTask
from ..shop_cases import (
    BAD,
    CUSTOMERS,
    HOPELESS,
    OUTAGE,
    SLOW,
    STATUS,
    WRONG_KEY,
    signed_in,
    so_many_customers,
)
from ..values import short_repr

ATTEMPTS = 8


CUSTOMER = 2  # the middle one of five, at whose first call an outage begins


async def post_email(client: httpx2.AsyncClient, customer: int) -> httpx2.Response:
    headers = {"Idempotency-Key": f"email-{customer}"}
    return await client.post(f"/customers/{customer}/email", headers=headers)


def seconds_to_wait(reply: httpx2.Response) -> float:
    value = reply.headers.get("Retry-After", "0")
    try:
        return float(value)
    except ValueError:
        return parsedate_to_datetime(value).timestamp() - time.time()


async def until_answered(send: AnyTask) -> Any:
    wait: float = 0
    for failures in range(8):
        await asyncio.sleep(wait)
        wait = 0.5 * 2**failures
        try:
            reply = await send()
            if reply.status_code != 429 and reply.status_code < 500:
                return reply
            wait = max(wait, seconds_to_wait(reply))
        except httpx2.TransportError:
            pass
    raise RuntimeError("too many attempts")


async def _email_one(client: httpx2.AsyncClient, customer: int) -> bool:
    reply = await until_answered(partial(post_email, client, customer))
    if reply.status_code == 422:
        return False
    reply.raise_for_status()
    return True


@dataclass(frozen=True, repr=False)
class Busy(PracticeAPI):
    """Somebody else uses the whole quota just before each of the first few calls."""

    refusals: int = 3

    async def answer(self, request: Request) -> Reply:
        for _ in range(self.quota if len(self.log) < self.refusals else 0):
            self._state.quota.admit(self.recorder.now())
        return await super().answer(request)


@dataclass(frozen=True, repr=False)
class Dated(Busy):
    refusals: int = 1

    def retry_after(self, target: Target, seconds: float) -> str:
        return as_a_date(seconds + 3)


@dataclass(frozen=True, repr=False)
class Faulty(PracticeAPI):
    """Its first reply has a status that the practice API never sends."""

    status: int = 500

    def _check_outage(self, target: Target, now: float) -> None:
        if not self.log:
            raise Problem(self.status, "The email was not sent.")


def _backs_off(trial: CaseResult) -> Finding | None:
    """Jitter may multiply a wait by 0.5 to 1.5, as in the lessons, or add up to a second."""
    attempts = [span for span in trial.run.spans if span.task == CUSTOMER]
    for failures, (failed, again) in enumerate(pairwise(attempts)):
        stated, asked = 0.5 * 2**failures, float(failed.status == "refused")
        if isinstance(trial.case.scenario, Dated):
            asked = timing.waits_before_retries(trial.expected)[0][1]
        wait, wanted = again.start - failed.end, max(stated, asked)
        if max(0.5 * stated + TOLERANCE, asked - TOLERANCE) <= wait <= 1.5 * wanted + 1:
            continue
        if finding := timing.wait_between(failed.end, again.start, failures + 2, wanted):
            told = say("The reply before it asked for that wait, with `Retry-After`.")
            is_asked = asked > stated
            return finding.and_says(
                told if is_asked else timing.how_the_waits_grew(trial.run, failures + 2)
            )
    return None


def _tries_again(trial: CaseResult) -> Finding | None:
    """For a case with one customer, whose last failure was worth another attempt."""
    run = trial.run
    made, wanted = len(run.spans), len(trial.expected.spans)
    if not 0 < made < min(wanted, ATTEMPTS) or trial.case.then or trial.case.alongside:
        return None
    if run.spans[-1].status == "succeeded" or run.results is True:
        return None
    text = say_counted(
        "Your function gave up after {count} attempt, but that failure must be tried again.",
        "Your function gave up after {count} attempts, but that failure must be tried again.",
        id="gave-up",
        count=made,
    )
    why = outcome.last_error(run)
    if isinstance(run.error, httpx2.HTTPError):
        name = type(run.error).__name__
        why = say("`{error}` came out of your function too soon.", error=name)
        is_no_reply = isinstance(run.error, httpx2.TransportError)
        idea = ideas.CLIENT_HAS_ITS_OWN_ERRORS if is_no_reply else None
        return found("gave up early", text, why, idea=idea)
    return found("gave up early", text, why)


def _key_on_the_client(trial: CaseResult) -> Finding | None:
    if not (trial.case.alongside and "Idempotency-Key" in trial.given.headers):
        return None
    finding = delivery.none_twice(trial) or delivery.none_lost(trial)
    return finding and finding._replace(idea=ideas.SHARED_CLIENT)


def _returns_the_reply(trial: CaseResult) -> Finding | None:
    got, wanted = trial.run.results, trial.expected.results
    if trial.expected.error or getattr(got, "status_code", None) == wanted.status_code:
        return None
    if isinstance(got, httpx2.Response):
        return outcome.results(trial)
    text = say("Your function returned `{got}`, instead of the reply.", got=short_repr(got))
    return found("wrong result", text, in_picture=False)


def _keeps_an_answer(trial: CaseResult) -> Finding | None:
    statuses = trial.run.facts["statuses"].elements()
    answers = [status for status in statuses if status != 429 and status < 500]
    if len(answers) < 2:
        return None
    text = say(
        "The reply had the status {status}, so it should be returned. Your function made the "
        "call again.",
        status=answers[0],
    )
    return found("retried needlessly", text)


def _has_the_header(trial: CaseResult) -> Finding | None:
    if trial.run.facts["keys"] or not trial.run.done:
        return None
    text = say("The request had no header `Idempotency-Key`. Give `headers=` exactly that name.")
    return found("wrong argument", text, in_picture=False)


def _key_is_accepted(trial: CaseResult) -> Finding | None:
    statuses = trial.run.facts["statuses"]
    if 409 in statuses:
        text = say("Two customers had the same key. Make it from `customer`.")
        return found("wrong argument", text, in_picture=False)
    return None


def _key_stays_in_its_call(trial: CaseResult) -> Finding | None:
    if "Idempotency-Key" not in trial.given.headers:
        return None
    text = say("After your function had ended, the client still had the `Idempotency-Key`.")
    return found("wrong argument", text, idea=ideas.SHARED_CLIENT, in_picture=False)


def _a_slot_for_each_attempt(trial: CaseResult) -> Finding | None:
    for number, (_, wait) in enumerate(timing.waits_before_retries(trial.run), start=2):
        if wait < 1 - timing.SLACK:
            text = say(
                "Attempt {number} started {wait:.2f} s after the reply before it. The only slot "
                "must stay taken for 1 s. So either this attempt took no slot, or the slot was "
                "given back too soon.",
                number=number,
                wait=wait,
            )
            return found("over the rate", text)
    return None


def _one_customer(*about: Message, kind: type[PracticeAPI] = PracticeAPI, **settings: Any) -> Case:
    api = kind(5, **settings)
    return Case(about or (so_many_customers(1),), api, {"customer": CUSTOMER}, len(about))


def _send(api: PracticeAPI) -> AnyTask:
    return partial(post_email, signed_in(api), CUSTOMER)


_ONE_AT_A_TIME = [
    _one_customer(),
    _one_customer(BAD, bad=1),
    _one_customer(OUTAGE, outage=3),
    *(_one_customer(SLOW, slow=0.5, seed=seed) for seed in (4, 6, 8, 9)),
    _one_customer(WRONG_KEY, key="another"),
    _one_customer(say("the service never comes back", id="case-down"), outage=1e9),
    _one_customer(say("the first three calls are refused", id="case-busy"), kind=Busy),
    *(_one_customer(filled(STATUS, status=n), kind=Faulty, status=n) for n in (500, 451)),
]
_THEN_ANOTHER = replace(
    _one_customer(say("afterwards it is called for customer 3", id="case-next-customer")),
    then={"customer": 3},
)
_FIVE_AT_ONCE = replace(
    _one_customer(OUTAGE, say("it is called for five customers at once"), outage=3),
    alongside=tuple({"customer": other} for other in (0, 1, 3, 4)),
)
_ENDS_AS_OURS = (outcome.escaped, calls.left_running, calls.lost, outcome.swallowed)

with_a_key = exercise(
    post_email,
    [
        _one_customer(),
        replace(
            _one_customer(say("afterwards it is called for the same customer again")),
            then={"customer": CUSTOMER},
        ),
        _THEN_ANOTHER,
    ],
    rules=(
        *_ENDS_AS_OURS,
        _has_the_header,
        delivery.none_twice,
        _key_is_accepted,
        _key_stays_in_its_call,
        _returns_the_reply,
    ),
    first_argument=signed_in,
    row_names=CUSTOMERS,
)
retry_loop = exercise(
    until_answered,
    [
        replace(case, options={})
        for case in (*_ONE_AT_A_TIME, _one_customer(say("`Retry-After` is a date"), kind=Dated))
    ],
    rules=(_keeps_an_answer, _backs_off, _tries_again, *_ENDS_AS_OURS, _returns_the_reply),
    first_argument=_send,
    row_names=CUSTOMERS,
)
email_one = exercise(
    _email_one,
    [*_ONE_AT_A_TIME, _THEN_ANOTHER, _FIVE_AT_ONCE],
    rules=(
        _key_on_the_client,
        delivery.none_twice,
        partial(delivery.no_retry_after_fatal_error, errors=HOPELESS),
        partial(delivery.few_attempts, most=ATTEMPTS),
        _backs_off,
        _tries_again,
        outcome.escaped,
        calls.left_running,
        delivery.none_lost,
        outcome.swallowed,
        outcome.results,
    ),
    first_argument=signed_in,
    row_names=CUSTOMERS,
)


class OneSlot(asyncio.Semaphore):
    def __repr__(self) -> str:
        return "asyncio.Semaphore(1)"


async def in_a_slot(slots: asyncio.Semaphore, send: AnyTask) -> Any:
    await slots.acquire()
    try:
        return await send()
    finally:
        asyncio.get_running_loop().call_later(1, slots.release)


async def _carefully(send: AnyTask, slots: asyncio.Semaphore) -> Any:
    return await until_answered(partial(in_a_slot, slots, send))


carefully = exercise(
    _carefully,
    [replace(case, options={"slots": OneSlot()}) for case in _ONE_AT_A_TIME[:3]],
    rules=(
        _keeps_an_answer,
        _a_slot_for_each_attempt,
        _tries_again,
        *_ENDS_AS_OURS,
        _returns_the_reply,
    ),
    first_argument=_send,
    row_names=CUSTOMERS,
)
