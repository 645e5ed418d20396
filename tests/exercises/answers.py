"""Answers of the tests' own, run as a kernel runs a cell. Each defines a function `f`."""

import itertools
import linecache
import re
from contextlib import contextmanager
from functools import cache
from unittest import mock

from pact_lesson.exercises import check, diagnosis, solution
from pact_lesson.exercises.lessons import catalog

RIGHT = {name: re.sub(r"def \w+", "def f", solution(name).code, count=1) for name in catalog()}
for alias in ("series", "batched", "throttled"):  # of notebooks in version 1
    del RIGHT[alias]
# The tests change this longer answer, which has the key and the retry loop in it.
RIGHT["email_one"] = """async def f(client, customer):
    headers = {"Idempotency-Key": f"email-{customer}"}
    wait = 0
    for failures in range(8):
        await asyncio.sleep(wait)
        wait = 0.5 * 2**failures
        try:
            reply = await client.post(f"/customers/{customer}/email", headers=headers)
            if reply.status_code == 422:
                return False
            if reply.status_code != 429 and reply.status_code < 500:
                reply.raise_for_status()
                return True
            wait = max(wait, float(reply.headers.get("Retry-After", 0)))
        except httpx2.TransportError:
            pass
    raise RuntimeError("too many attempts")
"""
# What the lessons have imported or defined by the time of an exercise.
EARLIER_CELL = """
import asyncio, math, random, time, uuid
from functools import partial
import httpx2
from pact_lesson import BadAddress, QuotaExceeded, Rate, Rates, Retry, ServiceError, Unavailable
from pact_lesson import batched, find_limit, http_status, is_refusal, lines, pact, pool
from pact_lesson import retry_after, series, split_into_batches, stream, throttled, with_limits
from pact_lesson.exercises.lessons.one_call import in_a_slot, seconds_to_wait, until_answered

async def all_at_once(tasks):
    return await asyncio.gather(*[task() for task in tasks], return_exceptions=True)

async def result_or_error(task):
    try:
        return await task()
    except Exception as error:
        return error
"""
EARLIER_CELL += solution("all_or_nothing").code + solution("bisect").code
_numbers = itertools.count()


def run_cell(source, names):
    """Python keeps the text of a cell, so `check` can quote it."""
    filename = f"<cell {next(_numbers)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    exec(compile(source, filename, "exec"), names)
    return names


@cache
def _earlier_names():
    return run_cell(EARLIER_CELL, {"__name__": "__main__"})


def function_in(source):
    return run_cell(source.lstrip("\n"), dict(_earlier_names()))["f"]


def answer(exercise, source):
    return check(exercise, function_in(source))


def changed(exercise, *pairs):
    """The verdict on the right answer, with the first text replaced by the second, and so on."""
    source = RIGHT[exercise]
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return answer(exercise, source)


def lines_shown(verdict):
    findings = (verdict.finding, verdict.hint)
    return {place.line for finding in findings if finding for place in finding.places}


@contextmanager
def proofs():
    """A list that gets each edited function that a hint stands on."""
    repaired = []

    def prove(*arguments, usual=diagnosis.prove):
        if (proof := usual(*arguments)) and proof.repaired:
            repaired.append(proof.repaired)
        return proof

    with mock.patch.object(diagnosis, "prove", prove):
        yield repaired


def without_hints():
    """The search for a hint takes most of a verdict's time."""
    return mock.patch.object(diagnosis, "prove", lambda *_: None)
