import asyncio

import pytest
from helpers import defined_in, virtual

from pact_lesson.practice.shop import Request
from pact_lesson.room import play_alone
from pact_lesson.room.game import MOST_OPEN, Round

JOBS = defined_in("room")


def test_backing_off_does_nearly_as_much_and_wastes_far_less():
    first = play_alone(JOBS["my_job"], "at once").score
    second = play_alone(JOBS["polite_job"], "back off").score
    assert second.done > 0.8 * first.done
    assert second.wasted < first.wasted / 5
    assert (first.players, first.simulated) == (10, 9)


def test_one_who_does_not_back_off_takes_the_most():
    played = play_alone(JOBS["my_job"], "back off")
    assert played.own == played.score.most > 3 * played.score.done / 10
    assert played.score.fairness < 0.5


@pytest.mark.parametrize("players", [1, 200])
@virtual
async def test_the_quota_holds_and_simulated_players_are_labelled(players):
    round = Round.for_a_class(players, 6, "at once")
    await round.classmates(players)
    assert round.most_accepted() == round.quota
    assert all("simulated" in name for name in round.run(with_names=False).worker_names)


@virtual
async def test_a_flood_from_one_player_has_only_a_few_calls_open_and_repeats_do_no_work():
    round = Round.for_a_class(1, 5, "at once")
    round.enter("key", "Somebody")
    request = Request("GET", "/products/1", {}, {})
    flood = asyncio.gather(*(round.answer_to("key", request) for _ in range(500)))
    await asyncio.sleep(1)
    assert round.recorder.open == MOST_OPEN
    assert all(span.status != "cancelled" for span in round.run(False).spans)
    await flood
    assert (round.score().done, round.run(False).worker_names) == (1, ("player 0",))


def test_a_bug_in_the_job_is_raised():
    async def broken(client):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        play_alone(broken)
