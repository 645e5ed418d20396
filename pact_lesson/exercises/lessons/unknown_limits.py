"""A quota that nobody tells."""

import asyncio
from bisect import insort
from collections import Counter
from itertools import zip_longest

from ...i18n import Message, say
from ...simulation.runs.run import Run
from ...simulation.scenarios.delete_users import DeleteUsers
from ..cases import so_many_tasks
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import calls, outcome, timing
from ..rules.timing import SLACK
from ..script import Tasks
from ..values import short_repr


async def in_rounds(tasks: Tasks) -> list[int]:
    estimates: list[int] = []
    calls = 1
    ever_refused = False
    while tasks:
        if estimates:
            await asyncio.sleep(1)
        estimates.append(calls)
        sent = tasks[:calls]
        results = await asyncio.gather(*[task() for task in sent], return_exceptions=True)
        refused = [task for task, result in zip(sent, results) if isinstance(result, Exception)]
        tasks = refused + tasks[calls:]
        if refused:
            calls = max(len(sent) - len(refused), 1)
            ever_refused = True
        elif ever_refused:
            calls += 1
        else:
            calls *= 2
    return estimates


def _hidden_quotas() -> list[Case]:
    def case(api: DeleteUsers, *twists: Message) -> Case:
        quota = say("the quota is {quota}", quota=api.quota)
        about = (so_many_tasks(api.users), quota, *twists)
        return Case(about, api, twists=len(twists) + (api.users < 2))

    jobs = [(30, 5), (40, 8), (12, 1), (70, 11), (15, 100), (14, 5), (7, 3), (1, 4), (0, 4)]
    return [
        *(case(DeleteUsers(size, quota=quota)) for size, quota in jobs),
        case(DeleteUsers(40, quota=9, change=(6, 2)), say("it falls to 2 after 6 s")),
        case(DeleteUsers(20, quota=3, rival=3), say("somebody else uses it too")),
    ]


def _same_estimates(trial: CaseResult) -> Finding | None:
    """Report the first wrong estimate, with the counts that it should have come from."""
    got, wanted, starts = trial.run.results, trial.expected.results, list(_rounds(trial.run))
    pairs = zip(got, wanted, strict=False) if isinstance(got, list) else ()
    number = next((n for n, (calls, right) in enumerate(pairs) if calls != right), 0)
    if not 0 < number <= len(starts):
        return None
    start, spans = starts[number - 1], trial.run.spans
    ended = Counter(span.status for span in spans if round(span.start, 3) == start)
    earlier = sum(span.status == "refused" and span.start < start - SLACK for span in spans)
    text = say(
        "In round {number}, `calls` was {calls}. Accepted: {accepted}. Refused: {refused}. "
        "Refused in earlier rounds: {earlier}. Then `calls` became `{got}`, instead of {right}.",
        id="wrong-estimate",
        number=number,
        calls=got[number - 1],
        accepted=ended["succeeded"],
        refused=ended["refused"],
        earlier=earlier,
        got=short_repr(got[number]),
        right=wanted[number],
    )
    rule = say("While nothing has ever been refused, `calls` doubles.")
    if ended["refused"]:
        rule = say("After a refusal, `calls` is the number accepted, but at least 1.")
    elif earlier:
        rule = say("After any earlier refusal, `calls` grows only by 1.")
    return found("wrong estimate", text, rule)


def _same_rounds(trial: CaseResult) -> Finding | None:
    pairs = zip_longest(
        *(_rounds(run).items() for run in (trial.run, trial.expected)), fillvalue=(0, [])
    )
    for number, ((start, sent), (due, right)) in enumerate(pairs, start=1):
        if sent != right:
            text = say(
                "Round {number} sent the tasks `{sent}`, instead of `{right}`.",
                id="wrong-round",
                number=number,
                sent=short_repr(sent),
                right=short_repr(right),
            )
            return found("wrong round", text)
        if abs(start - due) > SLACK:
            text = say(
                "Round {number} started at {start:.2f} s, instead of {due:.2f} s.",
                id="round-mistimed",
                number=number,
                start=start,
                due=due,
            )
            return found("wait too long", text) if start > due else found("wait too short", text)
    return None


def _rounds(run: Run) -> dict[float, list[int]]:
    """The tasks that started at each moment."""
    rounds: dict[float, list[int]] = {}
    for span in run.spans:
        insort(rounds.setdefault(round(span.start, 3), []), span.task)
    return rounds


learning = exercise(
    in_rounds,
    _hidden_quotas(),
    rules=(
        outcome.escaped,
        calls.left_running,
        _same_estimates,
        _same_rounds,
        timing.wait_at_end,
        outcome.results,
    ),
)
