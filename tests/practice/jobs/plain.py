import asyncio
import os
import random
from pathlib import Path

import httpx2

WORKERS, ATTEMPTS, TIMEOUT = 30, 8, 2
PROGRESS = Path("shipped.txt")


async def ship_all(client):
    account = await client.get("/account")
    account.raise_for_status()
    slots = asyncio.Semaphore(account.json()["calls_per_second"])
    loop = asyncio.get_running_loop()

    async def call(method, path, headers=None):
        wait = 0
        for failures in range(ATTEMPTS):
            await asyncio.sleep(wait)
            wait = 0.2 * 2**failures * random.uniform(0.5, 1.5)
            await slots.acquire()
            try:
                reply = await client.request(method, path, headers=headers)
                if reply.status_code != 429 and reply.status_code < 500:
                    return reply
                wait = max(wait, float(reply.headers.get("Retry-After", 0)))
            except httpx2.TransportError:
                pass
            finally:
                loop.call_later(1, slots.release)
        raise RuntimeError(f"{path} failed {ATTEMPTS} times")

    orders, path = [], "/orders"
    while path:
        reply = await call("GET", path)
        reply.raise_for_status()
        page = reply.json()
        orders += [order["id"] for order in page["orders"]]
        path = f"/orders?cursor={page['next_cursor']}" if page["next_cursor"] else None

    PROGRESS.touch()
    done = set(PROGRESS.read_text().split())
    jobs = iter([order for order in orders if order not in done])

    async def worker(file):
        for order in jobs:
            reply = await call("POST", f"/orders/{order}/ship", {"Idempotency-Key": order})
            if reply.status_code == 422:
                print(order, "has no valid address")
            else:
                reply.raise_for_status()
                print(order, file=file, flush=True)

    with PROGRESS.open("a") as file:
        async with asyncio.TaskGroup() as group:
            for _ in range(WORKERS):
                group.create_task(worker(file))


async def main():
    url, key = os.environ["PRACTICE_URL"], os.environ["PRACTICE_KEY"]
    headers = {"Authorization": f"Bearer {key}"}
    async with httpx2.AsyncClient(base_url=url, headers=headers, timeout=TIMEOUT) as client:
        await ship_all(client)


asyncio.run(main())
