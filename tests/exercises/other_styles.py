"""Two right answers to each exercise, unlike its solution, named `exercise__style`."""

import asyncio
import time
from collections import deque
from contextlib import asynccontextmanager, suppress
from functools import partial

import pact_lesson
from pact_lesson import QuotaExceeded, Rate, find_limit, lines, stream


async def caught(task):
    try:
        return await task()
    except Exception as error:
        return error


async def at_once(tasks):
    running = [asyncio.ensure_future(task()) for task in tasks]
    return [await each for each in running]


async def stop_all(running):
    for each in running:
        each.cancel()
    await asyncio.gather(*running, return_exceptions=True)


async def make_tea__in_a_task(brew):
    return await asyncio.create_task(brew("tea"))


async def make_tea__gathered(make):
    (tea,) = await asyncio.gather(make(drink="tea"))
    return tea


async def in_order__comprehension(brew):
    return [await brew(drink) for drink in ("tea", "coffee")]


async def in_order__made_first(brew):
    tea, coffee = brew("tea"), brew("coffee")
    return await tea, await coffee


async def side_by_side__one_task(brew):
    coffee = asyncio.create_task(brew("coffee"))
    return [await brew("tea"), await coffee]


async def side_by_side__group(brew):
    async with asyncio.TaskGroup() as group:
        cups = [group.create_task(brew(drink)) for drink in ("tea", "coffee")]
    return [cup.result() for cup in cups]


async def delete_these__directly(api, users):
    return await asyncio.gather(*map(api.delete_user, users))


async def delete_these__default_argument(service, numbers):
    return await at_once([lambda n=n: service.delete_user(n) for n in numbers])


async def who_failed__wait(tasks):
    running = [asyncio.create_task(task()) for task in tasks]
    if running:
        await asyncio.wait(running)
    return [n for n, each in enumerate(running) if each.exception()]


async def who_failed__noting(tasks):
    failed = []

    async def run(number):
        try:
            await tasks[number]()
        except Exception:
            failed.append(number)

    await asyncio.gather(*map(run, range(len(tasks))))
    return sorted(failed)


async def one_by_one__recursive(tasks):
    return [await tasks[0](), *await one_by_one__recursive(tasks[1:])] if tasks else []


async def one_by_one__lock(tasks):
    lock = asyncio.Lock()

    async def run(task):
        async with lock:
            return await task()

    return await asyncio.gather(*map(run, tasks))


async def until_found__while(tasks, wanted):
    at = 0
    while at < len(tasks) and await tasks[at]() != wanted:
        at += 1
    return at if at < len(tasks) else None


async def until_found__lazily(tasks, target):
    return await anext((n for n, task in enumerate(tasks) if await task() == target), None)


async def paced__popping(tasks, gap):
    results = []
    while tasks:
        results.append(await tasks.pop(0)())
        await asyncio.sleep(gap if tasks else 0)
    return results


async def paced__throttled(tasks, gap):
    return await pact_lesson.throttled(tasks, 1, gap)


async def in_batches__recursive(jobs, n):
    return (*await at_once(jobs[:n]), *await in_batches__recursive(jobs[n:], n)) if jobs else ()


async def in_batches__made_first(tasks, concurrency):
    calls, results = [task() for task in tasks], []
    for start in range(0, len(calls), concurrency):
        results.extend(await asyncio.gather(*calls[start : start + concurrency]))
    return results


async def grouped__rounding_up(tasks, size):
    return [await at_once(tasks[n * size :][:size]) for n in range(-(-len(tasks) // size))]


async def grouped__afterwards(tasks, size):
    return pact_lesson.split_into_batches(await pact_lesson.batched(tasks, size), size)


async def ramp_up__powers(tasks, concurrency):
    results, number = [], 0
    while tasks:
        size, number = min(2**number, concurrency), number + 1
        results += await at_once(tasks[:size])
        tasks = tasks[size:]
    return results


async def ramp_up__recursive(tasks, concurrency, size=1):
    if not tasks:
        return []
    first = await at_once(tasks[:size])
    return first + await ramp_up__recursive(tasks[size:], concurrency, min(size * 2, concurrency))


async def with_pauses__after(tasks, concurrency, interval):
    results = []
    for start in range(0, len(tasks), concurrency):
        results += await at_once(tasks[start : start + concurrency])
        if len(results) < len(tasks):
            await asyncio.sleep(interval)
    return results


async def with_pauses__rounds(tasks, interval, concurrency):
    rounds = await in_rounds__after(pact_lesson.split_into_batches(tasks, concurrency), interval)
    return [result for each in rounds for result in each]


async def in_rounds__after(rounds, interval):
    results = []
    for tasks in rounds:
        results.append(await at_once(tasks))
        if tasks is not rounds[-1]:
            await asyncio.sleep(interval)
    return results


async def in_rounds__as_tasks(rounds, interval):
    return await paced__popping([partial(at_once, tasks) for tasks in rounds], interval)


async def on_the_beat__timer_beside(tasks, concurrency, period):
    results = []
    while batch := tasks[len(results) :][:concurrency]:
        is_last = len(results) + len(batch) == len(tasks)
        done, _ = await asyncio.gather(at_once(batch), asyncio.sleep(0 if is_last else period))
        results += done
    return results


async def on_the_beat__wall_clock(tasks, concurrency, period):
    results, started = [], None
    for batch in pact_lesson.split_into_batches(tasks, concurrency):
        if started is not None:
            await asyncio.sleep(max(0, period - (time.time() - started)))
        started = time.time()
        results += await at_once(batch)
    return results


async def all_or_nothing__polling(tasks, pause=0.1):
    running = [asyncio.create_task(task()) for task in tasks]
    try:
        return await asyncio.gather(*running)
    finally:
        for each in running:
            each.cancel()
        while not all(each.done() for each in running):
            await asyncio.sleep(pause)


async def all_or_nothing__busy_polling(tasks):
    running = [asyncio.create_task(task()) for task in tasks]
    failed = []
    while not all(each.done() for each in running):
        await asyncio.sleep(0)
        if not failed and (
            failed := [each for each in running if each.done() and each.exception()]
        ):
            for each in running:
                each.cancel()
    return [each.result() for each in failed or running]


async def pact__gather(tasks, concurrency=1, interval=0, fail_fast=True):
    async def run(batch):
        running = [asyncio.create_task(task() if fail_fast else caught(task)) for task in batch]
        try:
            return await asyncio.gather(*running)
        finally:
            await stop_all(running)

    batches = pact_lesson.split_into_batches(tasks, concurrency)
    done = await paced__popping([partial(run, batch) for batch in batches], interval)
    return [result for each in done for result in each]


async def pact__polling(tasks, concurrency=1, interval=0, fail_fast=True):
    results = []
    for batch in pact_lesson.split_into_batches(tasks, concurrency):
        await asyncio.sleep(interval if results else 0)
        results += await all_or_nothing__polling(
            [task if fail_fast else partial(caught, task) for task in batch], 0.01
        )
    return results


async def first_answer__as_completed(tasks):
    running = [asyncio.create_task(task()) for task in tasks]
    try:
        return await next(iter(asyncio.as_completed(running)))
    finally:
        await stop_all(running)


async def first_answer__raising(tasks):
    class Found(Exception):
        pass

    async def run(task):
        raise Found(await task())

    try:
        async with asyncio.TaskGroup() as group:
            for task in tasks:
                group.create_task(run(task))
    except* Found as found:
        answer = found.exceptions[0].args[0]
    return answer


async def give_up_after__counting_down(tasks, concurrency, left):
    results = []
    while left > 0 and (batch := tasks[len(results) :][:concurrency]):
        done = await asyncio.gather(*(task() for task in batch), return_exceptions=True)
        left -= sum(isinstance(each, Exception) for each in done)
        results += done
    return results


async def give_up_after__recursive(tasks, concurrency, max_failures):
    if not tasks or max_failures <= 0:
        return []
    done = await asyncio.gather(*map(caught, tasks[:concurrency]))
    left = max_failures - sum(isinstance(each, Exception) for each in done)
    return done + await give_up_after__recursive(tasks[concurrency:], concurrency, left)


async def pool__deque(tasks, workers):
    jobs, results = deque(enumerate(tasks)), [None] * len(tasks)

    async def work():
        while jobs:
            index, task = jobs.popleft()
            results[index] = await task()

    await all_or_nothing__polling([work] * workers)
    return results


async def pool__wait(tasks, concurrency):
    started, running = [], set()
    try:
        while tasks or running:
            while tasks and len(running) < concurrency:
                started.append(asyncio.create_task(tasks.pop(0)()))
                running.add(started[-1])
            done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for each in done:
                each.result()
    finally:
        await stop_all(running)
    return [each.result() for each in started]


async def load_table__context_manager(db, concurrency):
    @asynccontextmanager
    async def connection():
        await db.connect()
        try:
            yield
        finally:
            await db.disconnect()

    async with connection():
        await db.create_table()
        await pact_lesson.batched([partial(db.insert, n) for n in range(db.rows)], concurrency)


async def load_table__raising_later(db, concurrency):
    async def fill():
        await db.create_table()
        await pool__deque([partial(db.insert, n) for n in range(db.rows)], concurrency)

    await db.connect()
    try:
        error = await caught(fill)
    finally:
        await db.disconnect()
    if error:
        raise error


async def tolerant_pool__semaphore(tasks, concurrency):
    places = asyncio.Semaphore(concurrency)

    async def run(task):
        async with places:
            return await task()

    return await asyncio.gather(*map(run, tasks), return_exceptions=True)


async def tolerant_pool__wrapped(tasks, concurrency):
    return await pool__wait([partial(caught, task) for task in tasks], concurrency)


async def within_rate__resting_workers(tasks, calls):
    jobs, results = deque(enumerate(tasks)), [None] * len(tasks)

    async def work():
        rest = 0
        while jobs:
            index, task = jobs.popleft()
            await asyncio.sleep(rest)
            results[index], rest = await caught(task), 1.02

    await asyncio.gather(*(work() for _ in range(calls)))
    return results


async def within_rate__failing_fast(tasks, calls):
    return await pact_lesson.pool(tasks, 100, rate=Rate(calls))


async def shared_rate__pools(jobs, calls):
    rate = Rate(calls)
    return await asyncio.gather(*(pact_lesson.pool(job, 1, rate=rate) for job in jobs))


async def shared_rate__semaphore(jobs, calls):
    slots = asyncio.Semaphore(calls)

    async def call(task):
        await slots.acquire()
        result = await task()
        asyncio.get_running_loop().call_later(1, slots.release)
        return result

    async def run(job):
        return [await call(task) for task in job]

    return await asyncio.gather(*map(run, jobs))


async def two_limits__other_way_round(tasks):
    short, long = Rate(5), Rate(12, per=10)

    async def call(task):
        async with short.slot(), long.slot():
            return await task()

    return await asyncio.gather(*map(call, tasks))


async def two_limits__timetable(tasks):
    async def call(number, task):
        await asyncio.sleep(number // 12 * 10 + number % 12 // 5)
        return await task()

    return await asyncio.gather(*(call(*job) for job in enumerate(tasks)))


async def keep_trying__recursive(task, attempts, backoff):
    try:
        return await task()
    except QuotaExceeded:
        if attempts == 1:
            raise
    await asyncio.sleep(backoff)
    return await keep_trying__recursive(task, attempts - 1, backoff * 2)


async def keep_trying__while(task, attempts, wait):
    while isinstance(outcome := await caught(task), QuotaExceeded) and (attempts := attempts - 1):
        await asyncio.sleep(wait)
        wait += wait
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


async def on_time__wait_for(task, attempts, seconds):
    for _ in range(attempts - 1):
        with suppress(TimeoutError):
            return await asyncio.wait_for(task(), seconds)
    return await asyncio.wait_for(task(), seconds)


async def on_time__wait(task, attempts, seconds):
    for _ in range(attempts):
        done, slow = await asyncio.wait([asyncio.create_task(task())], timeout=seconds)
        if done:
            return done.pop().result()
        await stop_all(slow)
    raise TimeoutError(f"no reply in {attempts} attempts")


async def obey__recursive(task, attempts):
    try:
        return await task()
    except QuotaExceeded as error:
        if attempts == 1:
            raise
        await asyncio.sleep(1 if error.retry_after is None else error.retry_after)
    return await obey__recursive(task, attempts - 1)


async def obey__waiting_first(task, attempts):
    last = None
    for _ in range(attempts):
        if last:
            await asyncio.sleep(last.retry_after or 1)
        try:
            return await task()
        except QuotaExceeded as error:
            last = error
    raise last


async def process_file__queue(file, concurrency):
    queue, amounts = asyncio.Queue(100), []

    async def work():
        while True:
            amounts.append(await file.process(await queue.get()))
            queue.task_done()

    workers = [asyncio.create_task(work()) for _ in range(concurrency)]
    async for line in lines(file.chunks()):
        await queue.put(line)
    await queue.join()
    for worker in workers:
        worker.cancel()
    return amounts


async def process_file__stream(file, concurrency):
    tasks = (partial(file.process, line) async for line in lines(file.chunks()))
    async with stream(tasks, concurrency) as outcomes:
        return [outcome.value async for outcome in outcomes]


async def largest_amount__queue(file, concurrency):
    return max(await process_file__queue(file, concurrency), default=0)


async def largest_amount__stream(file, concurrency):
    return max([0, *await process_file__stream(file, concurrency)])


async def total_amount__queue(file, concurrency):
    return sum(await process_file__queue(file, concurrency))


async def total_amount__a_sum_for_each_worker(file, concurrency):
    source, turn = lines(file.chunks()), asyncio.Lock()

    async def work():
        total = 0
        while True:
            async with turn:
                line = await anext(source, None)
            if line is None:
                return total
            total += await file.process(line)

    return sum(await asyncio.gather(*(work() for _ in range(concurrency))))


async def bisect__library(probe, low, high, precision):
    return (await find_limit(probe, low, high, precision=precision)).best


async def bisect__shrinking_steps(probe, low, high, precision):
    step = high - low
    while step >= precision:
        step /= 2
        low += step * await probe(low + step)
    return low


async def shortest_wait__mirrored(probe, low, high, precision):
    return -await bisect__shrinking_steps(lambda value: probe(-value), -high, -low, precision)


async def shortest_wait__recursive(probe, low, high, precision):
    if high - low <= precision:
        return high
    middle = low + (high - low) / 2
    half = (low, middle) if await probe(middle) else (middle, high)
    return await shortest_wait__recursive(probe, *half, precision)


async def open_search__tenfold(probe, low, precision):
    while await probe(10 * low):
        low *= 10
    return await bisect__shrinking_steps(probe, low, 10 * low, precision)


async def open_search__keeping_low(probe, low, precision):
    high = low
    while await probe(high):
        high *= 2
    return await bisect__library(probe, low, high, precision)


async def within_budget__nested(api):
    requests, tokens = Rate(api.requests, per=60), Rate(api.tokens, per=60)

    async def one(text):
        async with tokens.slot(text.tokens + api.longest_summary) as slot, requests.slot():
            summary = await api.summarise(text)
            slot.settle(summary.tokens)
            return summary

    return await asyncio.gather(*map(one, api.texts))


async def within_budget__told_the_transit(api):
    limit = partial(Rate, per=60, transit=0.05)
    rates = pact_lesson.Rates(calls=limit(api.requests), size=limit(api.tokens))

    async def one(text):
        async with rates.slot(size=text.tokens + 1000) as slot:
            slot.settle(size=(summary := await api.summarise(text)).tokens)
        return summary

    return await pact_lesson.pool([partial(one, text) for text in api.texts], 50)


async def learning__recursive(tasks, calls=1, doubling=True):
    if not tasks:
        return []
    results = await asyncio.gather(*(task() for task in tasks[:calls]), return_exceptions=True)
    again = [tasks[n] for n, result in enumerate(results) if isinstance(result, Exception)]
    if left := again + tasks[calls:]:
        await asyncio.sleep(1)
    following = max(1, len(results) - len(again)) if again else calls + (calls if doubling else 1)
    return [calls, *await learning__recursive(left, following, doubling and not again)]


async def learning__by_position(tasks):
    left, estimates, refusals = set(range(len(tasks))), [1], 0
    while left:
        sent = sorted(left)[: estimates[-1]]
        results = await pact_lesson.pact([tasks[n] for n in sent], len(sent), fail_fast=False)
        worked = {n for n, r in zip(sent, results, strict=True) if not isinstance(r, Exception)}
        left -= worked
        refusals += len(sent) - len(worked)
        grown = estimates[-1] + 1 if refusals else 2 * estimates[-1]
        estimates.append(grown if len(worked) == len(sent) else len(worked) or 1)
        await asyncio.sleep(bool(left))
    return estimates[:-1]


async def send_invoices__by_hand(api):
    rate, bad = Rate(40, per=10), []

    async def send(invoice):
        while True:
            try:
                async with rate.slot(), asyncio.timeout(2):
                    return await api.send(invoice, key=f"invoice-{invoice}")
            except pact_lesson.BadAddress:
                return bad.append(invoice)
            except (pact_lesson.Unavailable, TimeoutError):
                pass

    await asyncio.gather(*map(send, api.invoices))
    return sorted(bad)


async def send_invoices__streamed(api):
    tasks = (partial(api.send, invoice, (invoice,)) for invoice in api.invoices)
    retry = pact_lesson.Retry(lambda error: "BAD_ADDRESS" not in str(error), attempts=9)
    limits = {"rate": Rate(40, 10, transit=0.2), "retry": retry, "timeout": 4, "fail_fast": False}
    async with pact_lesson.stream(tasks, 25, **limits) as outcomes:
        return sorted([outcome.index async for outcome in outcomes if outcome.error])
