"""Every exercise by name: its reference, its cases, and the rules that judge it."""

from functools import partial
from typing import Any

from ..control.batches import batched, pact, series, throttled
from ..control.pool import pool
from ..simulation.scenarios.delete_users import DeleteUsers
from ..simulation.scenarios.insert_rows import InsertRows
from ..simulation.scenarios.process_file import ProcessFile
from . import references, rules, story_rules
from .exercise import Case, Exercise
from .scripts import HiddenLimit, Script

SEVEN = (0.1, 0.3, 0.2, 0.45, 0.15, 0.33, 0.27)  # no two end together, in batches or in a pool
ELEVEN = (*SEVEN, 0.8, 0.12, 0.23, 0.07)


def case(story: str, script: Script, needs: str | None = None, **options: Any) -> Case:
    settings = "".join(f", {name}={value}" for name, value in options.items())
    return Case(story + settings, script, options, needs)


def succeeding(*settings: dict[str, Any]) -> tuple[Case, ...]:
    """The first settings on 7 tasks, the last on 11, and the first again on 1 and on none."""
    return (
        case("7 tasks", Script(SEVEN), **settings[0]),
        *(case("11 tasks", Script(ELEVEN), **options) for options in settings[1:] or settings),
        case("1 task", Script(SEVEN[:1]), **settings[0]),
        case("no tasks", Script(()), **settings[0]),
    )


def failing_fast(**options: Any) -> tuple[Case, ...]:
    return (
        case("7 tasks, of which task 4 fails", Script(SEVEN, failing=(4,)), **options),
        case(
            "7 tasks that take 0.05 s to cancel, of which task 0 fails",
            Script(SEVEN, failing=(0,), cleanup=0.05),
            **options,
        ),
    )


def collecting(needs: str | None = None, **options: Any) -> tuple[Case, ...]:
    return (
        case("7 tasks, of which 0 and 4 fail", Script(SEVEN, failing=(0, 4)), needs, **options),
        case(
            "7 tasks, of which task 3 raises as it is called, before any await",
            Script(SEVEN, broken=(3,)),
            needs,
            **options,
        ),
    )


def the_service(service: Any) -> Any:
    return service


def first_task(script: Script) -> Any:
    return script.tasks()[0]


def its_probe(hidden: HiddenLimit) -> Any:
    return hidden.probe


BATCHES = rules.in_order(rules.batch_times)
WORKERS = rules.in_order(rules.idle_worker)
RATES = (rules.repeated, rules.left_running, rules.lost, rules.too_slow, rules.results)
RETRIES = (rules.repeated, rules.lost, rules.escaped, rules.swallowed, rules.left_running)
ENDING = (rules.wait_at_end, rules.wrong_error, rules.results)
STREAMS = (
    story_rules.whole_lines,
    rules.left_running,
    rules.refused,
    rules.repeated,
    story_rules.all_done,
    rules.too_many,
    story_rules.small_memory,
    rules.too_slow,
)
SEARCHES = (story_rules.right_direction, story_rules.few_probes, story_rules.close_below)
SIZES = ({"concurrency": 3}, {"concurrency": 4}, {"concurrency": 1}, {"concurrency": 20})
WAITS: tuple[dict[str, Any], ...] = (
    {"concurrency": 3, "interval": 1},
    {"concurrency": 4, "interval": 0.25},
)
FILES = tuple(
    Case(f"{file.lines} lines, concurrency={size}", file, {"concurrency": size})
    for file, size in ((ProcessFile(400), 20), (ProcessFile(300, line_length=30, seed=1), 10))
)
SERIES = Exercise(series, succeeding({}), BATCHES)
BATCHED = Exercise(batched, succeeding(*SIZES), BATCHES)
THROTTLED = Exercise(throttled, succeeding(*WAITS, {"concurrency": 2, "interval": 0}), BATCHES)

CATALOG = {
    # The functions that the notebooks build.
    "series": SERIES,
    "batched": BATCHED,
    "throttled": THROTTLED,
    "pact": Exercise(
        pact,
        succeeding(*({**wait, "fail_fast": True} for wait in WAITS))
        + failing_fast(**WAITS[0], fail_fast=True)
        + collecting(**WAITS[0], fail_fast=False),
        BATCHES,
    ),
    "pool": Exercise(
        pool,
        succeeding(*SIZES)
        + failing_fast(concurrency=3)
        + collecting("fail_fast", concurrency=3, fail_fast=False),
        WORKERS,
    ),
    # 01
    "delete_these": Exercise(
        references.delete_these,
        tuple(
            Case(f"users={users}", DeleteUsers(8), {"users": users})
            for users in ([1, 3, 4, 6], [7, 0, 2], [])
        ),
        BATCHES,
        the_service,
    ),
    "who_failed": Exercise(references.who_failed, collecting()[:1] + succeeding({}), BATCHES),
    # 02
    "one_by_one": SERIES,
    "paced": Exercise(references.paced, succeeding({"gap": 0.5}, {"gap": 0.1}), BATCHES),
    # 03
    "in_batches": BATCHED,
    "ramp_up": Exercise(references.ramp_up, succeeding(SIZES[1], SIZES[0], SIZES[3]), BATCHES),
    # 04
    "with_pauses": THROTTLED,
    "on_the_beat": Exercise(
        references.on_the_beat,
        succeeding({"concurrency": 3, "period": 1}, {"concurrency": 2, "period": 0.4}),
        BATCHES,
    ),
    # 05
    "all_or_nothing": Exercise(references.together, succeeding({}) + failing_fast(), BATCHES),
    "give_up_after": Exercise(
        references.give_up_after,
        tuple(
            case(
                "11 tasks, of which 1, 4 and 5 fail",
                Script(ELEVEN, failing=(1, 4, 5)),
                concurrency=3,
                max_failures=most,
            )
            for most in (2, 1, 3, 4)
        ),
        BATCHES,
    ),
    # 06
    "load_table": Exercise(
        references.load_table,
        (
            Case("200 rows, concurrency=5", InsertRows(200), {"concurrency": 5}),
            Case(
                "200 rows, of which row 90 fails, concurrency=8",
                InsertRows(200, failing=(90,)),
                {"concurrency": 8},
            ),
            Case(
                "a table that can't be created", InsertRows(9, table_fails=True), {"concurrency": 5}
            ),
        ),
        (
            story_rules.steps_in_order,
            rules.too_many,
            story_rules.disconnected,
            rules.left_running,
            rules.repeated,
            story_rules.all_done,
            rules.swallowed,
            rules.too_slow,
        ),
        the_service,
    ),
    "tolerant_pool": Exercise(
        partial(pool, fail_fast=False), succeeding(*SIZES) + collecting(concurrency=3), WORKERS
    ),
    # 07
    "within_rate": Exercise(
        references.within_rate,
        tuple(
            Case(f"{story}, calls={api.quota}", api, {"calls": api.quota})
            for story, api in {
                "40 users": DeleteUsers(40),
                "40 users on a fast server": DeleteUsers(40, quota=5, latency=0.02),
                "60 users and up to 0.2 s of transit": DeleteUsers(60, transit=0.2),
            }.items()
        ),
        (rules.refused, *RATES),
    ),
    "two_limits": Exercise(
        references.two_limits,
        (case("11 tasks", Script(ELEVEN)), case("33 tasks", Script(ELEVEN * 3))),
        (story_rules.both_limits, *RATES),
    ),
    # 08
    "keep_trying": Exercise(
        references.keep_trying,
        tuple(
            case(story, script, attempts=7, backoff=0.5)
            for story, script in {
                "a task that is refused 6 times": Script((0.1,), refusals=(None,) * 6),
                "a task that is refused 9 times": Script((0.1,), refusals=(None,) * 9),
                "a task that works at once": Script((0.1,)),
                "a task that fails, but not on the quota": Script((0.1,), failing=(0,)),
            }.items()
        ),
        (*RETRIES, story_rules.backs_off, *ENDING),
        first_task,
    ),
    "obey": Exercise(
        references.obey,
        tuple(
            case(story, script, attempts=3)
            for story, script in {
                "refusals that ask for 5 s and then 2 s": Script((0.1,), refusals=(5, 2)),
                "a refusal whose retry_after is None": Script((0.1,), refusals=(None,)),
                "a task that is refused 4 times": Script((0.1,), refusals=(3,) * 4),
                "a task that fails, but not on the quota": Script((0.1,), failing=(0,)),
            }.items()
        ),
        (*RETRIES, story_rules.obeys, *ENDING),
        first_task,
    ),
    # 09
    "process_file": Exercise(references.total_amount, FILES, STREAMS, the_service),
    "total_amount": Exercise(
        references.total_amount, FILES, (*STREAMS, rules.results), the_service
    ),
    # 10
    "bisect": Exercise(
        references.bisect,
        tuple(
            Case(
                f"a limit of {limit}, low=2, high=20, precision={precision}",
                HiddenLimit(limit),
                {"low": 2, "high": 20, "precision": precision},
            )
            for limit, precision in ((8.2, 1.2), (7.1, 1.2), (17.3, 0.1), (2.4, 0.5))
        ),
        SEARCHES,
        its_probe,
    ),
    "open_search": Exercise(
        references.open_search,
        tuple(
            Case(
                f"a limit of {limit}, low=2, precision=0.5",
                HiddenLimit(limit),
                {"low": 2, "precision": 0.5},
            )
            for limit in (8.7, 700.3, 2.9)
        ),
        SEARCHES,
        its_probe,
    ),
}
