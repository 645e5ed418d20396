"""Everything at once."""

import asyncio
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from ...i18n import Message, say, say_counted
from ...simulation.scenarios.delete_users import DeleteUsers
from .. import cases
from ..exercise import exercise
from ..parts import Case, found
from ..rules import AT_ONCE
from ..running.loop import stop
from ..script import Tasks
from ..values import numbered, short_repr


@dataclass(frozen=True, repr=False)
class Accounts(DeleteUsers):
    """It stops the run at a wrong argument, where the real service would give an ordinary error."""

    gone: int = 0  # so many of the first users were deleted earlier

    @property
    def remaining(self) -> list[int]:
        return super().remaining[self.gone :]

    async def delete_user(self, user: int) -> int:
        if isinstance(user, int) and user not in range(self.users):
            text = say(
                "`delete_user` was given `{given}`, but this service has no such user. The "
                "users to delete are different in each case, so do not write their numbers "
                "yourself.",
                id="no-such-user",
                given=user,
            )
            stop(found("wrong argument", text))
        if not isinstance(user, int):
            text = say(
                "`delete_user` was given `{given}`. It needs the number of one user.",
                id="wrong-user",
                given=short_repr(user),
            )
            stop(found("wrong argument", text))
        return await super().delete_user(user)


USERS = numbered(say_counted("user {rows}", "users {rows}"))


def _lists_of_users() -> list[Case]:
    def make(dice: Random) -> list[int]:
        return list(dict.fromkeys(cases.pick(dice, range(12)) for _ in range(10)))

    lists = [[4, 1, 6], [7, 0, 2, 5], *(make(Random(seed)) for seed in range(4)), [3], []]
    return [
        Case((), Accounts(12, seed=seed), {"users": users}, twists=len(users) < 3)
        for seed, users in enumerate(lists)
    ]


async def all_at_once(api: DeleteUsers) -> list[Any]:
    calls = [api.delete_user(user) for user in api.remaining]
    return await asyncio.gather(*calls, return_exceptions=True)


async def _delete_these(api: DeleteUsers, users: list[int]) -> list[Any]:
    tasks = [partial(api.delete_user, user) for user in users]
    return await asyncio.gather(*[task() for task in tasks])


async def _who_failed(tasks: Tasks) -> list[int]:
    calls = [task() for task in tasks]
    results = await asyncio.gather(*calls, return_exceptions=True)
    failed = []
    for position, result in enumerate(results):
        if isinstance(result, Exception):
            failed.append(position)
    return failed


def so_many_users(count: int) -> Message:
    return say_counted("{count} user", "{count} users", id="case-users", count=count)


def _services() -> list[Case]:
    gone = say("users 0 and 1 are not in `api.remaining`")
    return [
        *(Case((so_many_users(n),), Accounts(n), twists=n < 3) for n in (4, 12, 25, 1, 0)),
        Case((so_many_users(4), gone), Accounts(6, gone=2), twists=1),
    ]


delete_everyone = exercise(all_at_once, _services(), rules=AT_ONCE, row_names=USERS)
delete_these = exercise(_delete_these, _lists_of_users(), rules=AT_ONCE, row_names=USERS)
who_failed = exercise(_who_failed, cases.succeeding() + cases.failing(), rules=AT_ONCE)
