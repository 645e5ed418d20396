"""Calls with costs."""

import asyncio
from dataclasses import replace

from ...control import Rate, Rates
from ...i18n import Message, say, say_counted
from ...simulation.scenarios import summarise
from ...simulation.scenarios.summarise import Summarise, Summary
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import ALL_DONE, limits, outcome, timing
from ..values import numbered


async def with_budget(api: Summarise) -> list[Summary]:
    rates = Rates(requests=Rate(api.requests, per=60), tokens=Rate(api.tokens, per=60))

    async def call(text: summarise.Text) -> Summary:
        most = text.tokens + api.longest_summary
        async with rates.slot(tokens=most) as slot:
            summary = await api.summarise(text)
            slot.settle(tokens=summary.tokens)
        return summary

    return await asyncio.gather(*[call(text) for text in api.texts])


async def _either_way(api: Summarise) -> list[Summary]:
    rates = Rates(requests=Rate(api.requests, per=60), tokens=Rate(api.tokens, per=60))

    async def call(text: summarise.Text) -> Summary:
        most = text.tokens + api.longest_summary
        async with rates.slot(tokens=most) as slot:
            summary = await api.summarise(text)
            if api.counts == "used":
                slot.settle(tokens=summary.tokens)
        return summary

    return await asyncio.gather(*[call(text) for text in api.texts])


TEXTS = numbered(say_counted("text {rows}", "texts {rows}"))


def _budgets(*ways: str) -> list[Case]:
    def case(api: Summarise, *twists: Message) -> Case:
        api = replace(api, counts=ways[api.seed % len(ways)])
        size = say_counted("{count} text", "{count} texts", count=api.count)
        settings = f"api.requests={api.requests}, api.tokens={api.tokens}"
        settings += f", api.counts={api.counts!r}" * (len(ways) > 1)
        return Case((size, *twists, settings), api, twists=len(twists) + (api.count < 2))

    sizes = [(60, 500, 10_000), (40, 7, 90_000), (90, 30, 20_000), (1, 1, 3000), (0, 5, 9000)]
    # Slow replies would hide too short a period.
    quick = say("replies are very quick")
    return [
        *(
            case(Summarise(n, requests=r, tokens=t, seed=seed))
            for seed, (n, r, t) in enumerate(sizes * 2)
        ),
        *(case(Summarise(n, requests=r, tokens=t, latency=0.1), quick) for n, r, t in sizes[:2]),
    ]


def _never_refused(trial: CaseResult) -> Finding | None:
    finding = limits.never_refused(trial)
    if finding is None:
        return None
    if sorted(trial.rates) != sorted(trial.expected_rates):
        wanted = say(
            "It needs one `Rate` for the requests and one for the tokens, each with the service's "
            "own number and a period of 60 s."
        )
        return found("refused", *finding.texts, wanted)
    costs = say(
        "Your `Rate` objects are right, so the slots took too few tokens. A slot must first "
        "reserve the most that its call can cost, and then be settled with the whole real cost."
    )
    if vars(trial.case.scenario)["counts"] == "most":
        costs = say(
            "Your `Rate` objects are right, but they counted too few tokens. This service counts "
            "the most that a call can cost, and gives nothing back. So a slot must take that "
            "much, and must not call `settle`."
        )
    return found("refused", *finding.texts[:2], costs)


def _budget_used(trial: CaseResult) -> Finding | None:
    return limits.slower_than(trial, 1.15 * trial.expected.duration + 1)


RULES = (_never_refused, *ALL_DONE, outcome.results, timing.wait_at_end, _budget_used)
within_budget = exercise(with_budget, _budgets("used"), rules=RULES, row_names=TEXTS)
either_way = exercise(_either_way, _budgets("most", "used"), rules=RULES, row_names=TEXTS)
