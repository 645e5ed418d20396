"""The errors of real SDKs, from a server on loopback that refuses everything.

Each client is made as docs/production.md says, with its own retries switched off.
"""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import flaky, now, virtual

from pact_lesson import Retry, http_status, is_refusal, pool, retry_after, run_virtual


class Refuses(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls += 1
        status, headers, body = self.server.reply
        data = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data), **headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Refuses) as server:
        server.calls, server.url = 0, f"http://127.0.0.1:{server.server_port}"
        server.reply = 429, {"Retry-After": 7}, {"error": {"code": 429, "message": "slow down"}}
        monkeypatch.setenv("FIREBASE_AUTH_EMULATOR_HOST", server.url.removeprefix("http://"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def with_openai(url):
    import openai

    openai.OpenAI(base_url=url, api_key="none", max_retries=0).models.list()


def with_anthropic(url):
    import anthropic

    anthropic.Anthropic(base_url=url, api_key="none", max_retries=0).models.list()


def with_azure(url):
    from azure.core import PipelineClient
    from azure.core.rest import HttpRequest

    PipelineClient(url, retry_total=0).send_request(HttpRequest("GET", url)).raise_for_status()


def with_botocore(url):
    from botocore.config import Config
    from botocore.session import Session

    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none"}
    config = Config(retries={"total_max_attempts": 1}, region_name="us-east-1")
    Session().create_client("dynamodb", endpoint_url=url, config=config, **keys).list_tables()


def with_firebase(url):
    import firebase_admin
    from firebase_admin import auth
    from google.auth.credentials import AnonymousCredentials

    class NoCredentials(firebase_admin.credentials.Base):
        get_credential = AnonymousCredentials

    app = firebase_admin.initialize_app(NoCredentials(), {"projectId": "demo"}, url)
    try:
        auth.get_user("1", app)
    finally:
        firebase_admin.delete_app(app)


def with_genai(url, call=lambda client: client.models.list()):
    from google import genai

    options = {"base_url": url, "retry_options": {"attempts": 1}}
    client = genai.Client(api_key="none", vertexai=False, http_options=options)
    call(client)


def with_genai_interactions(url):
    with_genai(url, lambda client: client.interactions.create(model="small", input="Hello"))


def with_github(url):
    from github import Github

    Github(base_url=url, retry=None).get_repo("a/b").complete()


def with_api_core(url):
    import requests
    from google.api_core.exceptions import from_http_response

    raise from_http_response(requests.get(url))


def with_stripe(url):
    import stripe

    client = stripe.StripeClient("none", base_addresses={"api": url}, max_network_retries=0)
    client.raw_request("get", "/v1/customers")


def with_urllib(url):
    from urllib.request import urlopen

    urlopen(url)


SDKS = [function for name, function in list(globals().items()) if name.startswith("with_")]


@pytest.mark.parametrize("call", SDKS)
@virtual
async def test_a_429_is_known_and_its_wait_is_obeyed(call, error_of):
    error, calls = error_of
    assert (is_refusal(error), http_status(429)(error), http_status(503)(error)) == (
        True,
        True,
        False,
    )
    assert calls == (5 if call is with_firebase else 1)  # its retries can't be switched off
    assert retry_after(error) == 7
    await pool([flaky([], error)], 1, retry=Retry(http_status(429)))
    assert now() == 7


@pytest.fixture
def error_of(call, server, monkeypatch):
    monkeypatch.setattr("urllib3.util.retry.Retry.sleep", lambda *_: None)
    with pytest.raises(Exception) as caught:
        call(server.url)
    return caught.value, server.calls


def upload_with_boto3(url):
    import boto3
    from botocore.config import Config

    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none"}
    config = Config(retries={"total_max_attempts": 1}, region_name="us-east-1")
    boto3.client("s3", endpoint_url=url, config=config, **keys).upload_file(__file__, "bucket", "a")


def get_with_httpx(url):
    import httpx2

    httpx2.get(url).raise_for_status()


def of_openai(kind, code, message=""):
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}
GOOGLE = {
    "error": {"code": 429, "message": "", "status": "RESOURCE_EXHAUSTED", "details": [RETRY_INFO]}
}
QUOTA_LEFT = {"x-ratelimit-remaining": 4000, "x-ratelimit-reset": 4_000_000_000}
SECONDARY = {"message": "You have exceeded a secondary rate limit. Please wait a few minutes."}
FEW_TOKENS = {"x-ratelimit-remaining-tokens": 37, "x-ratelimit-reset-tokens": "41s"}
SPEND_LIMIT = {
    "type": "error",
    "error": {
        "type": "rate_limit_error",
        "details": {"error_code": "enforced_spend_limit_reached"},
    },
}
DYNAMODB = "com.amazonaws.dynamodb.v20120810#"


@pytest.mark.parametrize(
    ("call", "reply", "refused", "seconds"),
    [
        (with_genai, (429, {}, GOOGLE), True, 37),
        (with_genai_interactions, (429, {}, GOOGLE), True, 37),
        (with_api_core, (429, {}, GOOGLE), True, 37),
        (with_github, (403, QUOTA_LEFT, SECONDARY), True, 60),
        (get_with_httpx, (403, QUOTA_LEFT, SECONDARY), True, 60),
        (with_github, (403, QUOTA_LEFT, {"message": "Must have admin rights"}), False, 0),
        (with_openai, (429, FEW_TOKENS, of_openai("tokens", "rate_limit_exceeded")), True, 41),
        (with_openai, (429, {}, of_openai("insufficient_quota", "insufficient_quota")), False, 0),
        (with_anthropic, (429, {}, SPEND_LIMIT), False, 0),
        (with_botocore, (400, {}, {"__type": DYNAMODB + "ThrottlingException"}), True, 0),
        (with_botocore, (400, {}, {"__type": DYNAMODB + "ValidationException"}), False, 0),
        (upload_with_boto3, (503, {}, "<Error><Code>SlowDown</Code></Error>"), True, 0),
    ],
)
def test_refusals_as_each_service_sends_them(server, call, reply, refused, seconds):
    server.reply = reply
    with pytest.raises(Exception) as caught:
        call(server.url)
    error, starts = caught.value, []
    assert (is_refusal(error), retry_after(error), server.calls) == (refused, seconds, 1)
    assert http_status(reply[0])(error)

    async def main():
        retry = Retry(is_refusal, backoff=0)
        await pool([flaky(starts, error), flaky(starts)], 1, retry=retry, fail_fast=False)

    run_virtual(main())
    assert starts == ([0, seconds, seconds] if refused else [0, 0])


def test_googles_wait_is_read_from_grpc_too():
    from google.api_core.exceptions import ResourceExhausted
    from google.rpc.error_details_pb2 import RetryInfo

    error = ResourceExhausted("", details=[RetryInfo(retry_delay={"seconds": 37})])
    assert (is_refusal(error), retry_after(error)) == (True, 37)


def test_we_know_the_throttling_codes_that_botocore_knows():
    from botocore.exceptions import ClientError
    from botocore.retries.standard import ThrottledRetryableChecker

    codes = ThrottledRetryableChecker._THROTTLED_ERROR_CODES
    assert [
        code for code in codes if is_refusal(ClientError({"Error": {"Code": code}}, ""))
    ] == codes


def test_the_openai_sdk_runs_on_the_virtual_clock_with_a_mock_transport():
    import httpx2
    import openai

    replies = [(429, {"retry-after-ms": "7000"}), (200, {})]

    async def answer(request):
        await asyncio.sleep(1)
        status, headers = replies.pop(0)
        return httpx2.Response(status, headers=headers, json={"id": "small"})

    async def main():
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
        settings = {"base_url": "http://127.0.0.1", "api_key": "none", "max_retries": 0}
        async with openai.AsyncOpenAI(http_client=http, **settings) as client:
            retry = Retry(http_status(429))
            (model,) = await pool([lambda: client.models.retrieve("small")], 1, retry=retry)
        return model.id, now()

    assert run_virtual(main()) == ("small", 9)
