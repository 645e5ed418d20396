"""Finding a limit with few probes."""

import math
from collections.abc import Callable

from ..parts import Finding, Rule, Trial
from ..scenarios.limit import HiddenLimit
from ..words import brief, count, listed

# Formulas that are often written in place of (low + high) / 2.
MIDPOINTS: dict[str, Callable[[float, float], float]] = {
    "That is `low + high / 2`, in which only `high` is halved.": lambda a, b: a + b / 2,
    "That is `(high - low) / 2`, which is half of the distance.": lambda a, b: (b - a) / 2,
    "`//` rounds down to a whole number.": lambda a, b: (a + b) // 2,
}


def finds_the_limit(spare_probes: int) -> Rule:
    """A useless probe is no fault in itself, but it explains a search that went wrong."""

    def rule(trial: Trial) -> Finding | None:
        hidden = trial.case.scenario
        assert isinstance(hidden, HiddenLimit)
        if finding := _too_many(trial, spare_probes) or _far_off(trial, hidden):
            return _useless_probe(trial, hidden) or finding
        return _unusable(trial, hidden)

    return rule


def _too_many(trial: Trial, spare: int) -> Finding | None:
    made, enough = trial.run.total, trial.expected.total
    if made <= enough + spare and not trial.run.error:
        return None
    text = f"your function made {made} probes{', and was still going' if trial.run.error else ''}."
    return Finding(
        "too many probes", f"{text} {enough} are enough, and the most allowed is {enough + spare}."
    )


def _far_off(trial: Trial, hidden: HiddenLimit) -> Finding | None:
    best, precision = trial.run.results, trial.case.options["precision"]
    if not _is_number(best) or abs(best - hidden.limit) <= precision + 1e-9:
        return None
    text = f"your function returned {best:g}, which is more than {precision:g} from the limit."
    probes = [f"{value:g}" for value in trial.run.facts["values"]]
    seen = (
        f"Its last probes were {listed(probes[-4:])}."
        if probes[1:]
        else f"It made {count(len(probes), 'probe')}."
    )
    return Finding("not close enough", f"{text} {seen}")


def _unusable(trial: Trial, hidden: HiddenLimit) -> Finding | None:
    best = trial.run.results
    if not _is_number(best):
        return Finding("no result", f"your function returned {brief(best)}, instead of a number.")
    if hidden.works(best):
        return None
    text = f"your function returned {best:g}, but a probe of that value fails."
    return Finding("unsafe answer", f"{text} Return a value that works.")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def _useless_probe(trial: Trial, hidden: HiddenLimit) -> Finding | None:
    """The first probe whose answer was known already."""
    low, high = trial.case.options["low"], trial.case.options.get("high", math.inf)
    untried, formulas = {low, high}, dict(MIDPOINTS)  # trying each end once is reasonable
    for value in trial.run.facts["values"]:
        if value in untried:
            untried.remove(value)
            continue
        if high < math.inf:
            formulas = {text: f for text, f in formulas.items() if f(low, high) == value}
        if low < value < high:
            is_below = hidden.works(value) != hidden.works_above
            low, high = (value, high) if is_below else (low, value)
            continue
        if formulas and high < math.inf:
            text = f"the limit was known to be between {low:g} and {high:g}, and the next probe"
            text += f" was {value:g}. {next(iter(formulas))} The middle is `(low + high) / 2`."
            return Finding("wrong midpoint", text)
        if value in (low, high):
            text = f"your function probed {value:g} again, although it knew the answer."
            return Finding("repeated probe", f"{text} Each probe should move one end of the range.")
        end, side = (low, "higher") if value < low else (high, "lower")
        text = f"{end:g} {'works' if hidden.works(end) else 'fails'}, so the search must go {side}."
        return Finding("wrong direction", f"{text} But your function then probed {value:g}.")
    return None
