"""The errors of real SDKs, from a server on loopback that refuses everything.

Each client is made as docs/production.md says, with its own retries switched off.
"""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import flaky, now, virtual

from pact_lesson import Retry, http_status, pool, retry_after, run_virtual


class Refuses(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls += 1
        body = json.dumps({"error": {"code": 429, "message": "slow down"}}).encode()
        self.send_response(429)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(body))
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Refuses) as server:
        server.calls, server.url = 0, f"http://127.0.0.1:{server.server_port}"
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


def with_genai(url):
    from google import genai

    client = genai.Client(api_key="none", vertexai=False, http_options={"base_url": url})
    client.models.list()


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
    assert (http_status(429)(error), http_status(503)(error)) == (True, False)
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
