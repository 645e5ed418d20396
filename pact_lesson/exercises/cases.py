"""Cases: chosen ones for the known traps, and seeded ones for the traps that nobody foresaw."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random
from typing import Any

from ..simulation.errors import QuotaExceeded, Refused, ServiceError
from ..simulation.scenarios.delete_users import DeleteUsers
from ..simulation.scenarios.send_invoices import SendInvoices
from ..simulation.scenarios.summarise import Summarise
from .parts import Case
from .scenarios.limit import HiddenLimit
from .scenarios.script import OtherError, Replies, Reply, Script
from .scenarios.strict import Accounts, Database, File
from .words import count, listed, numbered, times

Options = dict[str, Any]
Choices = Sequence[Any]  # for one option; the first is the most ordinary
SEVEN = (0.1, 0.3, 0.2, 0.45, 0.15, 0.33, 0.27)  # no two end together, in batches or in a pool
FALSY: tuple[object, ...] = (0, None, "", False, [])
DRAWN = 10  # cases of each generated kind


def pick(dice: Random, choices: Choices) -> Any:
    """Only `random()` is promised to give the same numbers in every version of Python."""
    return choices[int(dice.random() * len(choices))]


def drawn(make: Callable[[Random], Case], number: int = DRAWN) -> list[Case]:
    return [make(Random(f"case {seed}")) for seed in range(number)]


def durations(dice: Random, size: int) -> tuple[float, ...]:
    """Mostly quick, and sometimes slower than any interval. No two sums of them are equal."""
    left = [step / 20 for step in (*range(1, 19), 26, 34, 50)]
    return tuple(left.pop(pick(dice, range(len(left)))) + 2**n / 1e7 for n in range(size))


def tasks(script: Script, cancel_at: float | None = None, **options: Any) -> Case:
    """A case that tells its own story."""
    twists = []
    if script.failing:
        verb = "fails" if len(script.failing) == 1 else "fail"
        other = " with an error that is not a ServiceError" * (script.error is not ServiceError)
        twists.append(f"{numbered('task', script.failing)} {verb}{other}")
    if script.broken:
        twists.append(f"{numbered('task', script.broken)} raises as soon as it is called")
    if script.cleanup:
        twists.append("a cancelled task needs some time to stop")
    if 0 in script.durations:
        twists.append("some tasks take no time")
    if not all(script.results):
        twists.append("some results are values such as 0 or None")
    if cancel_at:
        twists.append("the whole job is cancelled")
    about = count(script.size, "task")
    if len(script.groups) > 1:
        about = f"lists of {listed(script.groups)} tasks"
    about += f" ({'; '.join(twists)})" if twists else ""
    unusual = script.size < 3 or len(script.groups) == 1 or script.error is not ServiceError
    return Case(about, script, options, len(twists) + unusual, cancel_at)


def succeeding(least: int = 4, **choices: Choices) -> list[Case]:
    """Ordinary cases have `least` tasks or more. Each choice of each option gets a turn."""
    usual = _turn(choices, 0)
    six = SEVEN[:6]  # divides evenly by 1, 2 and 3
    return [
        tasks(Script(SEVEN[:least]), **usual),
        *(tasks(Script(SEVEN[:size]), **usual) for size in (2, 1, 0)),
        tasks(Script(six, results=FALSY), **usual),
        tasks(Script((0, 0.2, 0, 0, 0, 0, 0.1)), **usual),
        tasks(Script((0.1, 2.5, *six[2:], 0.12, 0.23, 0.07, 0.4, 0.18, 0.31)), **usual),
        *(
            tasks(Script(durations(dice, pick(dice, range(least + 1, 14)))), **_turn(choices, turn))
            for turn, dice in ((turn, Random(f"turn {turn}")) for turn in range(DRAWN + 2))
        ),
    ]


def failing(error: type[Exception] = OtherError, **choices: Choices) -> list[Case]:
    def make(dice: Random) -> Case:
        size = pick(dice, range(8, 13))
        bad = tuple(sorted({pick(dice, range(size)) for _ in range(pick(dice, (1, 2, 4)))}))
        return tasks(Script(durations(dice, size), failing=bad), **_drawn(dice, choices))

    usual = _turn(choices, 0)
    return [
        *(tasks(Script(SEVEN, failing=bad), **usual) for bad in ((0,), (4,), (6,), (1, 2))),
        tasks(Script(SEVEN[:1], failing=(0,)), **usual),
        tasks(Script(SEVEN[:5], failing=(2,), error=error), **usual),
        tasks(Script(SEVEN, failing=(3,), results=FALSY), **usual),
        *drawn(make),
    ]


def slow_to_stop(failing: tuple[int, ...], **options: Any) -> list[Case]:
    return [
        tasks(Script(seconds, failing=failing, cleanup=cleanup), **options)
        for seconds, cleanup in ((SEVEN[:3], 0.2), ((0.3, 4, 0.9, 0.1, 2), 3))
    ]


def broken(**options: Any) -> list[Case]:
    return [tasks(Script(SEVEN, broken=(task,)), **options) for task in (3, 1)]


def races() -> list[Case]:
    def make(dice: Random) -> Case:
        return tasks(Script(durations(dice, pick(dice, range(3, 9))), cleanup=pick(dice, (0, 1))))

    return [
        *(tasks(Script(seconds)) for seconds in ((0.9, 0.3, 1.5), (0.3,), (2, 1))),
        tasks(Script((0.9, 0.3, 1.5), results=FALSY)),
        *slow_to_stop(()),
        *drawn(make),
    ]


def finding() -> list[Case]:
    return [
        *(tasks(Script(SEVEN[:4]), wanted=word) for word in ("fig", "tea", "ant", "elk")),
        *(tasks(Script(SEVEN[:size]), wanted="tea") for size in (1, 0)),
        tasks(Script(SEVEN, results=("oak", "fig", "fig")), wanted="fig"),
        tasks(Script(SEVEN, results=(["oak"], ["fig"])), wanted=["fig"]),  # equal, not identical
        *(tasks(Script(SEVEN, results=("oak", "", None, 0)), wanted=w) for w in (0, None)),
        tasks(Script((0, 0.2, 0, 0, 0.1)), wanted="oak"),
        *drawn(lambda d: tasks(Script(durations(d, 9)), wanted=pick(d, Script.results)), 5),
    ]


def in_lists(shapes: Sequence[tuple[int, ...]], **choices: Choices) -> list[Case]:
    def make(dice: Random) -> Case:
        groups = tuple(pick(dice, range(1, 5)) for _ in range(pick(dice, (3, 4))))
        return tasks(Script(durations(dice, sum(groups)), groups=groups), **_drawn(dice, choices))

    usual = _turn(choices, 0)
    return [
        *(tasks(Script((SEVEN * 2)[: sum(groups)], groups=groups), **usual) for groups in shapes),
        tasks(Script(SEVEN[:5], groups=(2, 3), results=FALSY), **usual),
        tasks(Script((0, 0, 0.2, 0, 0), groups=(2, 2, 1)), **usual),
        *(replace(case, twists=1) for case in drawn(make)),
    ]


def users() -> list[Case]:
    def make(dice: Random) -> list[int]:
        return list(dict.fromkeys(pick(dice, range(12)) for _ in range(10)))

    lists = [[4, 1, 6], [7, 0, 2, 5], *(make(Random(seed)) for seed in range(4)), [3], []]
    return [
        Case(count(len(each), "user"), Accounts(12, seed=seed), {"users": each}, len(each) < 3)
        for seed, each in enumerate(lists)
    ]


def tables() -> list[Case]:
    def case(about: str, db: Database, concurrency: int) -> Case:
        twists = bool(about) + (db.rows < 3)
        return Case(count(db.rows, "row") + about, db, {"concurrency": concurrency}, twists)

    sizes = ((7, 3), (12, 4), (9, 1), (10, 20), (60, 5), (1, 3), (0, 3))
    return [
        *(case("", Database(rows, seed=rows), size) for rows, size in sizes),
        *(case(f" (row {row} fails)", Database(7, failing=(row,)), 3) for row in (4, 0, 6)),
        case(" (the table cannot be created)", Database(8, table_fails=True), 3),
    ]


def quotas() -> list[Case]:
    def case(about: str, api: Accounts) -> Case:
        twists = bool(about) + (api.users < 3)
        return Case(count(api.users, "task") + about, api, {"calls": api.quota}, twists)

    def make(dice: Random) -> Case:
        size, quota, seed = (pick(dice, range(*ends)) for ends in ((8, 25), (1, 8), (99,)))
        api = Accounts(size, quota=quota, transit=pick(dice, (0.05, 0.3, 1.5)), seed=seed)
        return case(f" (a call takes up to {api.transit} s to arrive)", api)

    return [
        *(case("", Accounts(n, quota=q)) for n, q in ((7, 3), (12, 4), (35, 10), (1, 3), (0, 3))),
        case(" (replies are very quick)", Accounts(20, quota=5, latency=0.02)),
        case(" (some replies are slow)", Accounts(30, quota=5, latency=_long_tail)),
        case(" (tasks 0, 1 and 2 fail)", Accounts(9, quota=3, failing=(0, 1, 2))),
        case(" (tasks 2 and 5 fail)", Accounts(10, quota=2, failing=(2, 5))),
        *drawn(make, 6),
    ]


def bursts() -> list[Case]:
    return [
        *(tasks(Script((SEVEN * 5)[:size])) for size in (5, 6, 12, 13, 33, 1, 0)),
        tasks(Script((0.01,) * 26)),
        tasks(Script((0,) * 14, results=FALSY)),
        *drawn(lambda dice: tasks(Script(durations(dice, 8) * pick(dice, (2, 3)))), 3),
    ]


def refusals(waits: Sequence[float | None], **choices: Choices) -> list[Case]:
    """`waits` are the values of retry_after, which the refusals take in turn."""

    def refused(number: int, turn: int = 0) -> list[Reply]:
        asked = [waits[(turn + n) % len(waits)] for n in range(number)]
        return [Reply(SEVEN[n % 7], QuotaExceeded, wait) for n, wait in enumerate(asked)]

    return _attempts(refused, (ServiceError, Refused, OtherError), **choices)


def timeouts(**choices: Choices) -> list[Case]:
    def slow(number: int, turn: int = 0) -> list[Reply]:
        return [Reply((30, 3.2, 8)[(turn + n) % 3]) for n in range(number)]

    return [
        *_attempts(slow, (ServiceError, QuotaExceeded, OtherError), **choices),
        _replies([Reply(30), Reply(1.95)], 1, attempts=3, seconds=2),
    ]


def _attempts(
    setbacks: Callable[[int, int], list[Reply]],
    others: Sequence[type[Exception]],
    **choices: Choices,
) -> list[Case]:
    usual, cases = _turn(choices, 0), []
    for number in (2, usual["attempts"] - 1, usual["attempts"], 0):
        cases.append(_replies(setbacks(number, 0), 0, **usual))
    for turn in range(1, DRAWN):
        options = _turn(choices, turn)
        cases.append(_replies(setbacks(options["attempts"] - turn % 2, turn), 1, **options))
    for turn, error in enumerate(others):
        cases.append(_replies([*setbacks(turn % 2, 0), Reply(error=error)], 1, **usual))
    return cases + [_replies(setbacks(1, 0), 1, result, **usual) for result in (None, 0)]


def _replies(replies: list[Reply], twists: int, result: object = "tea", **options: Any) -> Case:
    def tell(reply: Reply) -> str:
        if reply.error is None:
            return f"needs {reply.seconds:g} s"
        asked = f" with retry_after={reply.retry_after}" if reply.retry_after else ""
        return f"raises {reply.error.__name__}{asked}"

    steps = [
        text + (f" {times(number)}" if (number := len(list(same))) > 1 else "")
        for text, same in groupby(map(tell, replies))
    ]
    if len(replies) < options["attempts"]:
        steps.append("succeeds" if result else f"returns {result}")
    about = f"a task that {', then '.join(steps)}"
    return Case(about, Replies(tuple(replies), result), options, twists)


def files() -> list[Case]:
    def case(lines: int, concurrency: int, seed: int = 0) -> Case:
        file = File(lines, line_length=30 + 50 * (seed % 2), latency=(0.05, 0.4), calls_per_line=1)
        about, options = f"a file of {count(lines, 'line')}", {"concurrency": concurrency}
        return Case(about, replace(file, seed=seed), options, lines < 3)

    def make(dice: Random) -> Case:
        return case(pick(dice, range(8, 30)), pick(dice, range(2, 7)), pick(dice, range(99)))

    sizes = ((7, 3), (12, 4), (8, 1), (9, 20), (403, 10), (2, 3), (1, 3), (0, 3))
    return [*(case(*size, seed) for seed, size in enumerate(sizes, 1)), *drawn(make, 6)]


def limits(works_above: bool) -> list[Case]:
    def case(limit: float, low: float, high: float, precision: float, twists: int = 0) -> Case:
        options = {"low": low, "high": high, "precision": precision}
        return Case(f"a limit of {limit:g}", HiddenLimit(limit, works_above), options, twists)

    def make(dice: Random) -> Case:
        low, width = pick(dice, (0, 0.5, 3, 100)), pick(dice, (1, 7, 50, 1000))
        limit = round(low + width * (0.02 + 0.96 * dice.random()), 2)
        return case(limit, low, low + width, pick(dice, (0.01, 0.3, 2)), 1)

    return [
        *(case(limit, 2, 20, 1) for limit in (8.2, 7.1, 17.3, 2.4, 19.9, 11)),
        case(20 if works_above else 2, 2, 20, 0.1, 1),
        case(4.5, 4, 5, 2, 1),
        *drawn(make, 2 * DRAWN),
    ]


def open_limits() -> list[Case]:
    def case(limit: float, low: float, precision: float) -> Case:
        options = {"low": low, "precision": precision}
        return Case(f"a limit of {limit:g}", HiddenLimit(limit), options)

    def make(dice: Random) -> Case:
        low = pick(dice, (0.5, 1, 3, 40))
        return case(round(low * 900 ** dice.random(), 2), low, pick(dice, (0.05, 0.5, 2)))

    return [*(case(limit, 2, 0.5) for limit in (8.7, 2.9, 16, 2, 700.3)), *drawn(make, 2 * DRAWN)]


def _turn(choices: dict[str, Choices], turn: int) -> Options:
    return {name: values[turn % len(values)] for name, values in choices.items()}


def _drawn(dice: Random, choices: dict[str, Choices]) -> Options:
    return {name: pick(dice, values) for name, values in choices.items()}


def _long_tail(dice: Random) -> float:
    return 2.5 if dice.random() < 0.2 else 0.1


def texts() -> list[Case]:
    limits = [(60, 500, 10_000), (40, 7, 90_000), (90, 30, 20_000), (1, 1, 3000), (0, 5, 9000)]
    return [
        Case(
            f"{size} texts, {requests} requests and {tokens:,} tokens a minute",
            Summarise(size, requests=requests, tokens=tokens, seed=seed),
            twists=int(size < 2),
        )
        for seed, (size, requests, tokens) in enumerate(limits * 2)
    ] + [
        # A slow reply hides a window that is a little too short.
        Case(
            f"quick replies, {requests} requests and {tokens:,} tokens a minute",
            Summarise(size, requests=requests, tokens=tokens, latency=0.1),
            twists=1,
        )
        for size, requests, tokens in limits[:2]
    ]


def hidden_quotas() -> list[Case]:
    jobs = [(30, 5), (40, 8), (12, 1), (70, 11), (15, 100), (14, 5), (7, 3), (1, 4), (0, 4)]
    return [
        Case(
            f"{size} tasks and a quota of {quota}",
            DeleteUsers(size, quota=quota),
            twists=int(size < 2),
        )
        for size, quota in jobs
    ] + [
        Case(
            "40 tasks and a quota that falls from 9 to 2",
            DeleteUsers(40, quota=9, change=(6, 2)),
            twists=1,
        ),
        Case(
            "20 tasks and a quota of 3 that is shared", DeleteUsers(20, quota=3, rival=3), twists=1
        ),
    ]


def invoices() -> list[Case]:
    """Seeds that `across_seeds` doesn't show. On three, an invoice needs more than 3 attempts."""
    return [Case(f"hidden seed {n + 1}", SendInvoices(seed=7018 + n)) for n in range(10)]
