"""`check_job` on the printed solutions, and on a right script with one thing taken out."""

import asyncio
import os
import select
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import project_solutions
from pseudo import english_in, pseudo_language

from pact_lesson import cli
from pact_lesson.exercises import check_job
from pact_lesson.exercises.project import stages

PLAIN = (Path(__file__).with_name("jobs") / "plain.py").read_text("utf-8")
PRINTED = project_solutions()
STAGES = stages.STAGES
# The real sizes are for `pytest -m thorough`, and the benchmark.
SMALLER = replace(stages.LARGE, count=1700, slow=0.01)


@pytest.fixture
def judged(tmp_path, monkeypatch):
    def judged(source, *changes, only=None, real=False):
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "job.py").write_text(source)
        chosen = STAGES[:4] if only is None else [STAGES[only - 1]]
        chosen = [s._replace(api=SMALLER) if s.api is stages.LARGE else s for s in chosen]
        monkeypatch.setattr(stages, "STAGES", chosen)
        said = []
        with pseudo_language():
            verdict = asyncio.run(check_job(tmp_path / "job.py", report=said.append, real=real))
            texts = verdict.finding.texts if verdict.finding else ()
            assert not english_in(" ".join(map(str, texts)))
        assert os.listdir(tmp_path) == ["job.py"]  # its results went to a folder of the check's
        return verdict.stages, verdict.cause, "\n".join(said)

    return judged


@pytest.mark.parametrize("source", PRINTED, ids=["plain", "library"])
def test_both_solutions_pass_on_the_virtual_clock(judged, source):
    assert judged(source)[:2] == (4, None)
    assert judged(source, only=5)[:2] == (1, None)


@pytest.mark.parametrize(
    ("change", "passed", "cause"),
    [
        (("asyncio.run(main())", ""), 0, "no call"),
        (('"/account"', '"/v1/account"'), 0, "crash"),
        (("Bearer {key}", "Bearer practice-key"), 1, "crash"),
        (("while path:", "if path:"), 2, "missing page"),
        (("loop.call_later(1, slots.release)", "slots.release()"), 3, "refused"),
        (("in orders if", "in orders[1:] if"), 3, "lost task"),
        (("loop.call_later(1, slots.release)", "pass"), 3, "too slow"),
        (
            ("        await ship_all(client)", "        await ship_all(client)\n    1 / 0"),
            3,
            "crash",
        ),
    ],
)
def test_a_script_gets_as_far_as_it_deserves(judged, change, passed, cause):
    assert judged(PLAIN, *change)[:2] == (passed, cause)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ((', {"Idempotency-Key": order}', ""), "done twice"),
        (("= 30, 8, 2", "= 1, 8, 2"), "too slow"),
        (("= 30, 8, 2", "= 30, 2, 2"), "crash"),
        (("!= 429 and reply.status_code < 500", "== 200"), "crash"),
    ],
)
def test_a_bad_day_finds_what_is_missing(judged, change, cause):
    assert judged(PLAIN, *change, only=5)[1] == cause


@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize(
    ("source", "ids"),
    [
        ("\n", ["job-empty"]),
        ("def main(:\n", ["job-crashed"]),
        (
            PLAIN.replace("asyncio.run(main())", "await main()"),
            ["job-crashed", "job-top-level-await"],
        ),
        (PLAIN.replace("asyncio.run(main())", "main()"), ["job-never-awaited"]),
    ],
    ids=["empty", "syntax", "await", "call"],
)
def test_how_the_script_ended_comes_first(tmp_path, source, ids, real):
    (tmp_path / "job.py").write_text(source)
    verdict = asyncio.run(check_job(tmp_path / "job.py", real=real))
    assert [text.id for text in verdict.finding.texts] == ids


def texts_for(tmp_path, monkeypatch, stage, *changes):
    source = PLAIN
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    (tmp_path / "job.py").write_text(source)
    monkeypatch.setattr(stages, "STAGES", [stage])
    verdict = asyncio.run(check_job(tmp_path / "job.py", real=False))
    return {text.id: text.values for text in verdict.finding.texts}


def test_a_handled_status_is_not_blamed_for_a_timeout(tmp_path, monkeypatch):
    stage = STAGES[4]._replace(api=replace(SMALLER, bad=0.2))
    texts = texts_for(
        tmp_path, monkeypatch, stage, "except httpx2.TransportError", "except KeyError"
    )
    assert list(texts) == ["job-crashed"]
    assert texts["job-crashed"]["error"] == "ReadTimeout"


def test_what_the_server_saw_follows_a_crash_if_it_is_wrong_too(tmp_path, monkeypatch):
    wrong_key = texts_for(tmp_path, monkeypatch, STAGES[1], "Bearer {key}", "Bearer mine")
    assert list(wrong_key) == ["job-crashed", "job-no-key", "job-last-problem"]
    stage = STAGES[4]._replace(api=SMALLER)
    change = "!= 429 and reply.status_code < 500", "== 200"
    assert list(texts_for(tmp_path, monkeypatch, stage, *change)) == [
        "job-crashed",
        "job-retried-bad",
    ]


def test_reading_one_page_again_and_again_is_named(tmp_path, monkeypatch):
    change = (
        "?cursor={page['next_cursor']}",
        "",
        "loop.call_later(1, slots.release)",
        "slots.release()",
    )
    assert list(texts_for(tmp_path, monkeypatch, STAGES[2], *change)) == [
        "job-pages",
        "job-same-page",
    ]


def test_an_earlier_stages_limit_is_named(tmp_path, monkeypatch):
    texts = texts_for(tmp_path, monkeypatch, STAGES[4], 'account.json()["calls_per_second"]', "30")
    assert texts["job-pace"] == {"peak": 30, "quota": 1000}


def test_the_error_comes_after_what_was_printed(judged, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    said = judged("for n in range(50):\n    print(n)\nraise KeyError('mine')\n", real=True)[2]
    assert said.endswith("KeyError: 'mine'")


@pytest.mark.skipif(os.name != "posix", reason="uses a named pipe")
def test_the_script_ends_when_the_check_is_killed(tmp_path):
    (tmp_path / "job.py").write_text(
        f"import time\nwith open({str(tmp_path / 'pipe')!r}, 'w') as pipe:\n    time.sleep(600)\n"
    )
    os.mkfifo(tmp_path / "pipe")
    command = [sys.executable, "-m", "pact_lesson", "check", tmp_path / "job.py"]
    with subprocess.Popen(command) as checking, (tmp_path / "pipe").open() as pipe:
        checking.kill()
        assert select.select([pipe], [], [], 60)[0]  # the pipe is closed when the script ends


def test_a_traceback_shows_the_scripts_own_line_and_no_path(judged):
    said = judged(PLAIN, 'page["orders"]', 'page["ordres"]', real=True)[2]
    assert "KeyError: 'ordres'" in said
    assert 'File "job.py"' in said
    assert 'File "/' not in said


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C")
@pytest.mark.thorough
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ((", flush=True", ""), "repeated task"),
        ((" if order not in done", ""), "repeated task"),
        (('Key": order}', 'Key": f"{os.getpid()}{order}"}'), "done twice"),
        (("httpx2.TransportError:", "BaseException:"), "cancellation ignored"),
        (
            (
                '            reply = await call("POST"',
                "            print(order, file=file, flush=True)\n"
                '            reply = await call("POST"',
            ),
            "lost task",
        ),
        (
            (
                "            try:\n                reply = await client",
                '            if method == "POST":\n'
                '                with PROGRESS.open("a") as early:\n'
                '                    print(headers["Idempotency-Key"], file=early)\n'
                "            try:\n                reply = await client",
            ),
            "lost task",
        ),
    ],
)
def test_being_stopped_finds_what_is_missing(judged, change, cause):
    assert judged(PLAIN, *change, only=6, real=True)[1] == cause


@pytest.mark.thorough
@pytest.mark.parametrize("source", PRINTED, ids=["plain", "library"])
def test_the_command_passes_both_solutions_at_full_size(source, tmp_path, capsys):
    (script := tmp_path / "mi trabajo ñ.py").write_text(source)
    with pytest.raises(SystemExit) as ended:
        cli.main(["check", str(script)])
    assert (ended.value.code, capsys.readouterr().out.count(": passed.")) == (0, 6)


def test_a_missing_file_is_not_attempted(tmp_path):
    assert asyncio.run(check_job(tmp_path / "job.py")).cause == "not attempted"
