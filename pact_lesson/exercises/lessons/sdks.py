"""An SDK whose errors all have one class."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ...control import Retry, pool
from ...i18n import Message, say
from ...simulation.errors import ServiceError
from ...simulation.scenarios.delete_users import DeleteUsers
from ..exercise import exercise
from ..parts import Case
from ..rules import calls, delivery, outcome, timing
from .gather import USERS, so_many_users

ATTEMPTS = 10


@dataclass(frozen=True, repr=False)
class Sdk(DeleteUsers):
    handle = "sdk"

    async def delete_user(self, user: int) -> int:
        try:
            return await super().delete_user(user)
        except ServiceError as error:
            raise ServiceError(str(error)) from None


async def _only_the_quota(sdk: Sdk) -> list[Any]:
    def is_refusal(error: Exception) -> bool:
        return "QUOTA_EXCEEDED" in str(error)

    tasks = [partial(sdk.delete_user, user) for user in sdk.remaining]
    return await pool(tasks, 5, retry=Retry(is_refusal, attempts=10), fail_fast=False)


def _case(sdk: Sdk, *twists: Message) -> Case:
    return Case((so_many_users(sdk.users), *twists), sdk, twists=len(twists) + (sdk.users < 3))


HOPELESS = say("a user cannot be deleted", id="case-hopeless-user")
only_the_quota = exercise(
    _only_the_quota,
    [
        *(_case(Sdk(users, quota=quota)) for users, quota in ((12, 5), (30, 10), (0, 4))),
        *(_case(Sdk(12, quota=5, failing=bad), HOPELESS) for bad in ((2,), (0, 11))),
        _case(Sdk(4, quota=2, per=1e6), say("the quota never comes back", id="case-used-up")),
    ],
    rules=(
        partial(delivery.no_retry_after_fatal_error, errors=("ServiceError: INTERNAL_ERROR",)),
        partial(delivery.few_attempts, most=ATTEMPTS),
        outcome.escaped,
        calls.left_running,
        calls.too_many,
        calls.lost,
        timing.too_few,
        outcome.results,
    ),
    row_names=USERS,
)
