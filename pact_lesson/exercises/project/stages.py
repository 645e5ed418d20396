"""What a stage is, and the six stages of the first project."""

from collections.abc import Callable
from typing import NamedTuple

from ...i18n import Message, say
from ...practice import PracticeAPI
from . import rules
from .rules import Job, Rule
from .watching import LOOK_EVERY, Pace, Stop

QUICK = (0.01, 0.03)
SMALL = PracticeAPI(210, quota=30, latency=QUICK)
LARGE = PracticeAPI(10_000, quota=1000, latency=QUICK, outage=2, slow=0.001, bad=0.01)
STOPPED = PracticeAPI(1200, quota=300, latency=QUICK, bad=0.01)
WHOLE_JOB = (
    rules.ships_none_twice,
    rules.leaves_bad_orders,
    rules.shares_the_orders,
    rules.keeps_to_the_limit,
    rules.is_quick_enough,
    rules.ends_well,
    rules.loses_nothing,
    rules.goes_on_where_it_was,
)


class Stage(NamedTuple):
    title: Message
    api: PracticeAPI  # stages with the same settings are judged by the same run
    rules: tuple[Rule, ...]  # causes before their effects
    pace: Pace
    figures: Callable[[Job], Message] | None = None
    stops: tuple[Stop, ...] = ()


def _stage(title: Message, api: PracticeAPI, *only: Rule, stops: tuple[Stop, ...] = ()) -> Stage:
    pace = Pace(api.quota * LOOK_EVERY // 10)  # a tenth of what the limit allows
    return Stage(title, api, only or WHOLE_JOB, pace, None if only else rules.figures, stops)


STAGES = (
    _stage(say("Stage 1, one call"), SMALL, rules.makes_a_call),
    _stage(say("Stage 2, the key"), SMALL, rules.sends_the_key),
    _stage(say("Stage 3, all the pages"), SMALL, rules.reads_every_page),
    _stage(say("Stage 4, the limit"), SMALL),
    _stage(say("Stage 5, 10,000 orders"), LARGE),
    _stage(
        say("Stage 6, being stopped"),
        STOPPED,
        stops=(Stop(300, gently=True), Stop(800, gently=False)),
    ),
)
