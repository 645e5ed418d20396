"""An empty table in a real database, which is removed afterwards."""

import os
import tempfile
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

Table = tuple[Callable[[int], Awaitable[Any]], Callable[[], Awaitable[int]]]  # insert, and count


@asynccontextmanager
async def sqlite() -> AsyncIterator[Table]:
    import aiosqlite

    with tempfile.TemporaryDirectory() as folder:
        async with aiosqlite.connect(Path(folder, "rows.db")) as db:
            await db.execute("CREATE TABLE numbers (n INTEGER PRIMARY KEY)")

            async def insert(row: int) -> None:
                await db.execute_fetchall("INSERT INTO numbers VALUES (?)", (row,))

            async def count() -> int:
                await db.commit()  # all the inserts were one transaction
                ((rows,),) = await db.execute_fetchall("SELECT count(*) FROM numbers")
                return int(rows)

            yield insert, count


@asynccontextmanager
async def postgres() -> AsyncIterator[Table]:
    import asyncpg

    table = f"pact_lesson_{uuid.uuid4().hex}"  # a name that can't be one of the user's
    async with asyncpg.create_pool(os.environ["PACT_LESSON_POSTGRES"], max_size=25) as db:
        await db.execute(f"CREATE TABLE {table} (n integer PRIMARY KEY)")
        try:
            insert = partial(db.execute, f"INSERT INTO {table} VALUES ($1)")
            yield insert, partial(db.fetchval, f"SELECT count(*) FROM {table}")
        finally:
            await db.execute(f"DROP TABLE {table}")


def databases() -> list[Callable[[], AbstractAsyncContextManager[Table]]]:
    """SQLite, and PostgreSQL too if PACT_LESSON_POSTGRES has a connection string."""
    return [sqlite, postgres] if os.environ.get("PACT_LESSON_POSTGRES") else [sqlite]
