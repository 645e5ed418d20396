from random import Random

import pytest
from helpers import virtual

from pact_lesson import find_limit


def up_to(limit):
    async def probe(value):
        return value <= limit

    return probe


@pytest.mark.parametrize(
    ("limit", "precision", "best", "values"),
    [
        (8.2, 1.2, 7.625, [11, 6.5, 8.75, 7.625]),
        (99, 5, 20, [11, 15.5, 20]),
        (16, 5, 15.5, [11, 15.5, 20]),
        (3, 5, 2, [11, 6.5, 2]),
        (3, 50, 2, [20, 2]),
    ],
)
@virtual
async def test_the_ends_are_tried_only_when_needed(limit, precision, best, values):
    found = await find_limit(up_to(limit), 2, 20, precision=precision)
    assert (found.best, found.probes) == (best, [(value, value <= limit) for value in values])


@pytest.mark.parametrize("seed", range(20))
@virtual
async def test_the_answer_works_and_is_close(seed):
    dice = Random(seed)
    limit, precision = dice.uniform(2, 20), dice.choice([1e-300, 0.01, 3])
    found = await find_limit(up_to(limit), 2, 20, precision=precision)
    assert 0 <= limit - found.best <= max(precision, 1e-14)


@virtual
async def test_what_cannot_be_searched_says_why():
    async def forgets_to_return(value):
        pass

    with pytest.raises(ValueError, match="even low"):
        await find_limit(up_to(1), 2, 20, precision=1)
    with pytest.raises(ValueError, match="low must be below high"):
        await find_limit(up_to(5), 20, 2, precision=1)
    with pytest.raises(ValueError, match="precision"):
        await find_limit(up_to(5), 2, 20, precision=0)
    with pytest.raises(TypeError, match="True or False"):
        await find_limit(forgets_to_return, 2, 20, precision=1)
