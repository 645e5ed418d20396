"""The loyalty points: the API, and the second project's check."""

import asyncio
import json
import re
import time
from email.utils import parsedate_to_datetime

import pytest
from helpers import last_script, prose, virtual
from pseudo import english_in, pseudo_language

from pact_lesson import cli
from pact_lesson.exercises import check_job
from pact_lesson.practice import PracticeAPI

PRINTED = last_script("elective_second_project")
ROWS = [{"customer": 0, "points": 10}, {"customer": 1, "points": 47}]


async def with_a_token(api):
    client = api.handed_over()
    token = (await client.post("/tokens", json={"key": api.key})).json()
    client.headers["Authorization"] = f"Bearer {token['token']}"
    return client, token


@virtual
async def test_the_documentations_examples_have_the_replies_own_fields():
    client, token = await with_a_token(PracticeAPI(3, latency=0))
    started = (await client.post("/exports")).json()
    assert (await client.get(f"/exports/{started['id']}")).json() == started
    await asyncio.sleep(3)
    ready = (await client.get(f"/exports/{started['id']}")).json()
    added = (await client.post("/points", json={"rows": ready["rows"]})).json()
    text = prose("practice_api").partition("## Loyalty points")[2]
    examples = [json.loads(each) for each in re.findall(r"```json\n(.*)", text)]
    assert list(map(list, examples)) == list(map(list, [token, started, ready, added]))
    assert ready["rows"][:2] == ROWS


@virtual
async def test_a_key_repeats_its_answer_and_belongs_to_its_rows():
    client, _ = await with_a_token(api := PracticeAPI(2, busy=1))
    replies = [
        await client.post("/points", json={"rows": rows}, headers={"Idempotency-Key": "a"})
        for rows in (ROWS, ROWS, ROWS[:1])
    ]
    assert [reply.status_code for reply in replies] == [207, 207, 409]
    assert replies[0].json() == replies[1].json()
    assert api.points.attempts == {0: 1, 1: 1}


@pytest.mark.parametrize(
    "body",
    [
        [],
        {"rows": []},
        {"rows": ROWS * 26},
        {"rows": [1]},
        {"rows": [{"customer": 0, "points": 9}]},
    ],
)
@virtual
async def test_a_wrong_body_is_refused_whole(body):
    client, _ = await with_a_token(api := PracticeAPI(2))
    assert (await client.post("/points", json=body)).status_code == 400
    assert not api.shop.done


@virtual
async def test_a_token_expires_and_a_refusal_has_a_date():
    client, _ = await with_a_token(PracticeAPI(quota=1, latency=0, token_life=2))
    refused = await client.post("/exports")
    assert 1 <= parsedate_to_datetime(refused.headers["Retry-After"]).timestamp() - time.time() <= 2
    await asyncio.sleep(2)
    assert (await client.post("/exports")).status_code == 401


@pytest.mark.parametrize(
    ("change", "passed", "cause"),
    [
        (("WORKERS", "WORKERS"), 6, None),
        (('json={"key": key}', 'params={"key": key}'), 0, "crash"),
        (('page["total"]', "1000"), 1, "missing page"),
        (("= 50, 5, 10", "= 1, 5, 10"), 2, "too slow"),
        (
            ("asyncio.get_running_loop().call_later(1, slots.release)", "slots.release()"),
            2,
            "refused",
        ),
        (('== "busy"', '== "never"'), 3, "lost task"),
        (('== "busy"', '!= "added"'), 3, "crash"),
        (('if row["customer"] in busy', "if busy"), 3, "done twice"),
        (("if token == used", "if True"), 4, "needless log-in"),
        (("asyncio.timeout(5)", "asyncio.timeout(None)"), 5, "missing page"),
        (('"/points", headers,', '"/points",'), 5, "done twice"),
        (("except ValueError", "except KeyError"), 5, "crash"),
    ],
)
def test_a_script_gets_as_far_as_it_deserves(tmp_path, change, passed, cause):
    assert change[0] in PRINTED
    (script := tmp_path / "points.py").write_text(PRINTED.replace(*change))
    with pseudo_language():
        verdict = asyncio.run(check_job(script, project="points", real=False))
        assert not english_in(" ".join(map(str, verdict.finding.texts if cause else ())))
    assert (verdict.stages, verdict.cause) == (passed, cause)


@pytest.mark.thorough
def test_the_command_passes_the_printed_solution(tmp_path, capsys):
    (script := tmp_path / "points.py").write_text(PRINTED)
    with pytest.raises(SystemExit) as ended:
        cli.main(["check", str(script), "--project", "points"])
    assert (ended.value.code, capsys.readouterr().out.count(": passed.")) == (0, 6)
