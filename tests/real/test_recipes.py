"""Each recipe in the docs, as it is printed there, against an imitation of its service."""

import asyncio
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from helpers import ROOT, now, virtual

from pact_lesson import resumable, saved

PAGE = (ROOT / "docs/recipes.md").read_text("utf-8")


def blocks(heading, kind="python", page=PAGE):
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return "".join(re.findall(rf"(?s)```{kind}\n(.*?)```", section))


def names_of(heading):
    exec(blocks(heading).replace("pact_control", "pact_lesson"), names := {})
    return names


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "pact_lesson/control", tmp_path / "pact_control")

    def run(program, *arguments, **environment):
        command = [sys.executable, "-c", program, *arguments]
        environment = os.environ | {"no_proxy": "127.0.0.1", **environment}
        options = {"capture_output": True, "encoding": "utf-8", "errors": "replace", "timeout": 100}
        return subprocess.run(command, cwd=tmp_path, env=environment, **options)

    return run


@contextmanager
def serving(answer):
    """`answer` gets a request's path and JSON, and returns the status, the headers and the JSON."""
    one_at_a_time = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with one_at_a_time:
                status, headers, body = answer(self.path, json.loads(sent or "null"))
            self.send_response_only(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_batch_for_a_language_model(run, tmp_path):
    program, asked = blocks("A batch for a language model"), Counter()
    texts = ["slow", 'two\nlines, "quoted"', "bad", "ñandú", "slow", "down", "", "NA"]
    with open(tmp_path / "tickets.csv", "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])

    def answer(_, request):
        asked[text := request["messages"][1]["content"]] += 1
        status = {"slow": 429, "bad": 400, "down": 503}.get(text, 200) if asked[text] == 1 else 200
        return status, {}, {"choices": [{"message": {"content": text.upper()}}]}

    def answers():
        with open(tmp_path / "answers.csv", newline="", encoding="utf-8-sig") as file:
            return [(int(row["id"]), row["answer"]) for row in csv.DictReader(file)]

    with serving(answer) as url:
        environment = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
        first = run(program, **environment)
        assert (first.returncode, answers()[2], "6/6" in first.stderr) == (1, (2, ""), True)
        second = run(program, **environment)
        changed = run(program.replace("one sentence", "two sentences"), **environment)
    assert (second.returncode, second.stdout) == (0, "All 6 done.\n")
    assert answers() == [(number, text.upper()) for number, text in enumerate(texts)]
    assert list(map(asked.get, texts)) == [2, 1, 2, 1, 2, 2, None, 1]
    assert "has the results of the version" in changed.stderr


def test_copying_from_github_waits_for_the_reset_without_being_refused(run, tmp_path):
    calls = []

    def answer(path, _):
        calls.append((path, time.monotonic()))
        if "private" in path:
            return 403, {"x-ratelimit-remaining": 9}, {"message": "Resource not accessible"}
        if "page=2" in path:
            return 200, {}, [{"number": 2}]
        headers = {"Date": formatdate(2e9, usegmt=True), "x-ratelimit-reset": 2_000_000_001}
        link = f'<{url}/repositories/1/issues?page=2>; rel="next"'
        return 200, {**headers, "x-ratelimit-remaining": 0, "Link": link}, [{"number": 1}]

    with serving(answer) as url:
        environment = {"GITHUB_API_URL": url, "GITHUB_TOKEN": "none"}
        ended = run(blocks("Copying from GitHub"), "a/open", "a/private", **environment)
    assert (ended.returncode, ended.stdout.splitlines()[0]) == (1, "1 done, 1 failed.")
    (path,) = tmp_path.glob("issues-*.jsonl")
    assert list(saved(path)) == [("a/open", [{"number": 1}, {"number": 2}])]
    first_page, second_page = (moment for path, moment in calls if "private" not in path)
    assert (len(calls), second_page - first_page >= 1) == (3, True)


def client_of(answer):
    return httpx2.AsyncClient(transport=httpx2.MockTransport(answer), base_url="http://a.invalid")


@virtual
async def test_a_bulk_call_sends_again_only_the_rows_that_may_succeed():
    sent, stored = Counter(), []

    def outcome(number):
        if number == 7:
            return {"status": 422, "error": "no address"}
        if number == 8 or (number % 10 == 0 and sent[number] < 3):
            return {"status": 503, "error": "busy"}
        stored.append(number)
        return {"status": 201}

    async def answer(request):
        sent.update(numbers := [row["id"] for row in json.loads(request.content)])
        if 200 in numbers:
            return httpx2.Response(500)
        return httpx2.Response(200, json=list(map(outcome, numbers)))

    upload = names_of("A bulk call in which some rows fail")["upload"]
    problems = await upload(client_of(answer), [{"id": number} for number in range(210)])
    assert sorted(stored) == [number for number in range(200) if number not in (7, 8)]
    assert (list(problems), problems[7]) == ([7, 8, *range(200, 210)], "no address")
    assert [sent[number] for number in (1, 7, 8, 10, 200)] == [1, 1, 8, 3, 1]


@virtual
async def test_a_token_is_renewed_once_and_nobody_times_out_while_that_waits(tmp_path):
    log_ins, issued = [], {}

    async def answer(request):
        await asyncio.sleep(0.2)
        if request.url.path == "/token":
            log_ins.append(now())
            if len(log_ins) == 2:
                return httpx2.Response(429, headers={"Retry-After": "30"})
            issued[token := f"token-{len(log_ins)}"] = now()
            return httpx2.Response(200, json={"token": token})
        has_expired = now() > issued[request.headers["Authorization"].split()[1]] + 10
        return httpx2.Response(401 if has_expired else 200, json=request.url.path)

    api, paths = names_of("Renewing a token")["Api"](client_of(answer)), range(200)
    report = await resumable(api.get, [f"/{n}" for n in paths], tmp_path / "results", 30)
    assert (str(report), len(issued)) == ("All 200 done.", 3)
    assert log_ins[2] - log_ins[1] >= 30


def test_calling_from_synchronous_code(run):
    heading = "Calling from synchronous code"
    assert run(blocks(heading)).stdout == blocks(heading, "text")


@pytest.mark.thorough
def test_the_public_types_and_the_crawler_pass_strict_mypy(tmp_path):
    production = (ROOT / "docs/production.md").read_text("utf-8")
    (program := tmp_path / "program.py").write_text(
        "import asyncio\nfrom functools import partial\nfrom pact_lesson import *\n"
        + blocks("Tasks that find more tasks", page=production)
        + """
limiter: Limiter = Rate(1, learn_from=is_refusal)
slot: Slot = Rates(tokens=Rate(1)).slot(tokens=1)
outcomes: Outcomes[list[int]] = stream([partial(links_on, 1)], 1, rate=limiter)
"""
    )
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", program]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert printed.startswith("Success"), printed
