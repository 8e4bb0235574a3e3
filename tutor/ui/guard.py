"""Keeps other web pages away from the server. Gradio by itself lets any page call it and upload to it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tutor.config import MAX_MESSAGE_CHARACTERS

# Only what the page uses. Gradio's other routes serve cached files, fetch URLs or skip the queue.
_ROUTES = re.compile(
    r"/(|config/?|theme\.css|favicon\.ico|manifest\.json|(assets|static|svelte)/.*"
    r"|gradio_api/(startup-events|info/?|app_id|queue/(join|data)|heartbeat/[\w-]+|cancel|reset/?|upload|upload_progress))"
)
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'self'; base-uri 'self'"
)
_MAX_JSON_BYTES = 2_000_000


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if refusal := _refusal(scope):
            status, reason = refusal
            return await JSONResponse({"detail": reason}, status)(scope, receive, send)  # the page shows `detail`

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        return await self._app(scope, receive, send_with_policy)


def _refusal(scope: Scope) -> tuple[int, str] | None:
    headers = Headers(scope=scope)
    host, port = headers.get("host", ""), scope["server"][1]
    # A foreign name that resolves to this computer is how DNS rebinding arrives.
    is_ours = host in (f"127.0.0.1:{port}", f"localhost:{port}")
    same_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
    same_site = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    opens_page = scope["path"] == "/" and scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
    if not (is_ours and same_origin and (same_site or opens_page) and _ROUTES.fullmatch(scope["path"])):
        return 403, "The tutor answers only its own page."
    if not scope["path"].endswith("/upload") and int(headers.get("content-length", 0)) > _MAX_JSON_BYTES:
        return 413, f"That message is too long: the limit is {MAX_MESSAGE_CHARACTERS:,} characters."
    return None
