"""A right answer to each exercise. Its Run is the expected one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from ..control.arguments import Task
from ..control.batches import pact, series, split_into_batches
from ..control.lines import lines
from ..control.pool import pool
from ..control.rate import Rate, Rates
from ..control.retry import Retry
from ..simulation.errors import QuotaExceeded
from ..simulation.scenarios.delete_users import DeleteUsers
from ..simulation.scenarios.insert_rows import InsertRows
from ..simulation.scenarios.process_file import ProcessFile
from ..simulation.scenarios.send_invoices import BadAddress, SendInvoices
from ..simulation.scenarios.summarise import Summarise, Summary, Text
from .rules.rates import TWO_LIMITS

Tasks = list[Task[Any]]
Brew = Callable[[str], Awaitable[str]]
Probe = Callable[[float], Awaitable[bool]]


async def make_tea(brew: Brew) -> str:
    return await brew("tea")


async def in_order(brew: Brew) -> list[str]:
    return [await brew("tea"), await brew("coffee")]


async def side_by_side(brew: Brew) -> list[str]:
    return list(await asyncio.gather(brew("tea"), brew("coffee")))


async def together(tasks: Tasks, fail_fast: bool = True) -> list[Any]:
    return await pact(tasks, max(len(tasks), 1), fail_fast=fail_fast)


async def delete_these(api: DeleteUsers, users: list[int]) -> list[Any]:
    return await together([partial(api.delete_user, user) for user in users])


async def who_failed(tasks: Tasks) -> list[int]:
    results = await together(tasks, fail_fast=False)
    return [index for index, result in enumerate(results) if isinstance(result, Exception)]


async def until_found(tasks: Tasks, wanted: object) -> int | None:
    for index, task in enumerate(tasks):
        if await task() == wanted:
            return index
    return None


async def paced(tasks: Tasks, gap: float) -> list[Any]:
    return await pact(tasks, 1, gap)


async def grouped(tasks: Tasks, size: int) -> list[Any]:
    return await in_rounds(split_into_batches(tasks, size), 0)


async def ramp_up(tasks: Tasks, concurrency: int) -> list[Any]:
    results: list[Any] = []
    size = 1
    while batch := tasks[len(results) : len(results) + size]:
        results += await together(batch)
        size = min(2 * size, concurrency)
    return results


async def in_rounds(rounds: list[Tasks], interval: float) -> list[Any]:
    return await paced([partial(together, tasks) for tasks in rounds], interval)


async def on_the_beat(tasks: Tasks, concurrency: int, period: float) -> list[Any]:
    now = asyncio.get_running_loop().time
    results: list[Any] = []
    due = now()
    for batch in split_into_batches(tasks, concurrency):
        await asyncio.sleep(due - now())
        due = now() + period
        results += await together(batch)
    return results


async def first_answer(tasks: Tasks) -> Any:
    running = [asyncio.ensure_future(task()) for task in tasks]
    done, others = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    for other in others:
        other.cancel()
    await asyncio.wait(running)
    return done.pop().result()


async def give_up_after(tasks: Tasks, concurrency: int, max_failures: int) -> list[Any]:
    results: list[Any] = []
    for batch in split_into_batches(tasks, concurrency):
        results += await together(batch, fail_fast=False)
        if sum(isinstance(result, Exception) for result in results) >= max_failures:
            break
    return results


async def load_table(db: InsertRows, concurrency: int) -> None:
    await db.around(lambda: pool(db.tasks(), concurrency))


async def within_rate(tasks: Tasks, calls: int) -> list[Any]:
    return await pool(tasks, calls, rate=Rate(calls), fail_fast=False)


async def _in_slot(rate: Rate, task: Task[Any]) -> Any:
    async with rate.slot():
        return await task()


async def shared_rate(jobs: list[Tasks], calls: int) -> list[Any]:
    rate = Rate(calls)
    return await together(
        [partial(series, [partial(_in_slot, rate, task) for task in job]) for job in jobs]
    )


async def two_limits(tasks: Tasks) -> list[Any]:
    for limit in TWO_LIMITS:
        rate = Rate(*limit)
        tasks = [partial(_in_slot, rate, task) for task in tasks]
    return await together(tasks)


async def _retrying(
    task: Task[Any], attempts: int, on: type[Exception], wait: Callable[[int, Any], float]
) -> Any:
    for failures in range(attempts - 1):
        try:
            return await task()
        except on as error:
            await asyncio.sleep(wait(failures, error))
    return await task()


async def keep_trying(task: Task[Any], attempts: int, backoff: float) -> Any:
    return await _retrying(task, attempts, QuotaExceeded, lambda before, _: backoff * 2**before)


async def on_time(task: Task[Any], attempts: int, seconds: float) -> Any:
    async def timed() -> Any:
        async with asyncio.timeout(seconds):
            return await task()

    return await _retrying(timed, attempts, TimeoutError, lambda *_: 0)


async def obey(task: Task[Any], attempts: int) -> Any:
    return await _retrying(task, attempts, QuotaExceeded, lambda _, error: error.retry_after or 1)


async def _amounts(file: ProcessFile, concurrency: int) -> list[int]:
    async def tasks() -> AsyncIterator[Task[int]]:
        async for line in lines(file.chunks()):
            yield partial(file.process, line)

    return await pool(tasks(), concurrency)


async def largest_amount(file: ProcessFile, concurrency: int) -> int:
    return max(await _amounts(file, concurrency), default=0)


async def total_amount(file: ProcessFile, concurrency: int) -> int:
    return sum(await _amounts(file, concurrency))


async def _halve(probe: Probe, works: float, fails: float, precision: float) -> float:
    while abs(fails - works) > precision:
        middle = (works + fails) / 2
        works, fails = (middle, fails) if await probe(middle) else (works, middle)
    return works


async def bisect(probe: Probe, low: float, high: float, precision: float) -> float:
    return await _halve(probe, low, high, precision)


async def shortest_wait(probe: Probe, low: float, high: float, precision: float) -> float:
    return await _halve(probe, high, low, precision)


async def open_search(probe: Probe, low: float, precision: float) -> float:
    while await probe(2 * low):
        low *= 2
    return await _halve(probe, low, 2 * low, precision)


async def within_budget(api: Summarise) -> list[Summary]:
    rates = Rates(requests=Rate(api.requests, api.per), tokens=Rate(api.tokens, api.per))

    async def summarise(text: Text) -> Summary:
        async with rates.slot(tokens=text.tokens + api.longest_summary) as slot:
            summary = await api.summarise(text)
            slot.settle(tokens=summary.tokens)
        return summary

    return await together([partial(summarise, text) for text in api.texts])


async def learning(tasks: Tasks) -> list[int]:
    estimates: list[int] = []
    calls, growth = 1, 1
    while tasks:
        await asyncio.sleep(1 if estimates else 0)
        estimates.append(calls)
        sent = tasks[:calls]
        results = await together(sent, fail_fast=False)
        refused = [task for task, r in zip(sent, results, strict=True) if isinstance(r, Exception)]
        tasks = refused + tasks[calls:]
        growth = 0 if refused else growth
        calls = max(len(sent) - len(refused), 1) if refused else calls + (growth * calls or 1)
    return estimates


async def send_invoices(api: SendInvoices) -> list[int]:
    tasks = [partial(api.send, invoice, key=invoice) for invoice in api.invoices]
    retry = Retry(lambda error: not isinstance(error, BadAddress), attempts=20)
    results = await pool(
        tasks, 40, rate=Rate(api.quota, api.per), retry=retry, timeout=3, fail_fast=False
    )
    return [n for n, result in enumerate(results) if isinstance(result, BadAddress)]
