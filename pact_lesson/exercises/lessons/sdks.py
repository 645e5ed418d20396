"""An SDK whose errors all have one class."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ...control import Retry, pool
from ...simulation.errors import ServiceError
from ...simulation.scenarios.delete_users import DeleteUsers
from ..cases import so_many_tasks, these_fail
from ..exercise import exercise
from ..parts import Case
from ..rules import calls, delivery, outcome


@dataclass(frozen=True, repr=False)
class Sdk(DeleteUsers):
    handle = "sdk"

    async def delete_user(self, user: int) -> int:
        try:
            return await super().delete_user(user)
        except ServiceError as error:
            raise ServiceError(str(error)) from None


async def _only_the_quota(sdk: Sdk) -> list[Any]:
    retry = Retry(lambda error: "QUOTA_EXCEEDED" in str(error), attempts=10)
    tasks = [partial(sdk.delete_user, user) for user in sdk.remaining]
    return await pool(tasks, 5, retry=retry, fail_fast=False)


only_the_quota = exercise(
    _only_the_quota,
    [
        Case(
            (so_many_tasks(users), *([these_fail(bad)] if bad else [])),
            Sdk(users, quota=quota, failing=bad),
            twists=len(bad) + (users < 3),
        )
        for users, quota, bad in (
            (12, 5, ()),
            (30, 10, ()),
            (12, 5, (2,)),
            (9, 4, (0, 8)),
            (0, 4, ()),
        )
    ],
    rules=(
        partial(delivery.hopeless_once, errors=("ServiceError: INTERNAL_ERROR",)),
        outcome.escaped,
        calls.left_running,
        calls.lost,
        outcome.results,
    ),
)
