"""The accounts server's process: HTTP in front of the simulation's own DeleteUsers."""

import asyncio
import pickle
import sys

from aiohttp import web

from ..simulation.errors import QuotaExceeded, ServiceError, UserNotFound
from ..simulation.scenarios.delete_users import DeleteUsers

FIREBASE = "/identitytoolkit.googleapis.com/v1/projects/{project}/accounts:delete"


def application(api: DeleteUsers) -> web.Application:
    async def delete(user: str, refusal: int, missing: int, failure: int) -> web.Response:
        try:
            if not user.isdecimal():
                raise UserNotFound.of(user)
            await api.delete_user(int(user))
        except QuotaExceeded as error:
            headers = {"Retry-After": str(error.retry_after)} if error.retry_after else None
            return _error(refusal, error, headers)
        except ServiceError as error:
            return _error(missing if isinstance(error, UserNotFound) else failure, error)
        return web.json_response({"kind": "identitytoolkit#DeleteAccountResponse"})

    async def firebase(request: web.Request) -> web.Response:
        try:
            user = str((await request.json())["localId"])
        except (ValueError, LookupError, TypeError):
            return _error(400, ServiceError("MISSING_LOCAL_ID : Send JSON with a localId."))
        # Failures are 400 too: Firebase's SDK would retry a 500 itself, and hide the failure.
        return await delete(user, refusal=400, missing=400, failure=400)

    async def rest(request: web.Request) -> web.Response:
        return await delete(request.match_info["user"], refusal=429, missing=404, failure=500)

    async def users(request: web.Request) -> web.Response:
        return web.json_response(api.remaining)

    app = web.Application()
    app.add_routes(
        [web.post(FIREBASE, firebase), web.delete("/users/{user}", rest), web.get("/users", users)]
    )
    return app


def _error(status: int, error: ServiceError, headers: dict[str, str] | None = None) -> web.Response:
    body = {"error": {"code": status, "message": str(error)}}
    return web.json_response(body, status=status, headers=headers)


async def serve(api: DeleteUsers) -> None:
    runner = web.AppRunner(application(api))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(runner.addresses[0][1], flush=True)
    # Standard input closes when the parent dies, so a restarted kernel leaves no server behind.
    await asyncio.to_thread(sys.stdin.buffer.read)
    await runner.cleanup()


if __name__ == "__main__":
    asyncio.run(serve(pickle.load(sys.stdin.buffer)))
