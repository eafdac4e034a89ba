"""The Explorer: a page in the browser, on Shiny, that runs the commands. It has no logic of its
own.

`forms` has the fields, `views` what is shown, `jobs` runs a command, and `session` joins them.
"""

import os
import socket
import webbrowser
from collections.abc import Callable
from functools import partial

import uvicorn
from shiny import App
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from wekapriori.base.errors import InputError, handing_notices_to
from wekapriori.explorer import forms, jobs, session
from wekapriori.options import ExploreOptions

_LOOPBACK = "127.0.0.1"


def serve(file: str | None, options: ExploreOptions, say: Callable[[str], None]) -> None:
    """Until Ctrl-C. Each visit starts with the `file`, if there is one."""
    if file is not None and not os.path.exists(file):
        raise InputError(f"{file}: there is no such file")
    os.environ["SHINY_OTEL_COLLECT"] = "none"
    try:
        listener = socket.create_server((_LOOPBACK, options.port))
    except OSError as error:
        problem = f"cannot use port {options.port}: {error.strerror}"
        raise InputError(f"{problem}; try another `port`") from None
    port = listener.getsockname()[1]
    app = _guarded(App(forms.page(), partial(session.connect, file)), port)
    say(f"the Explorer is at http://{_LOOPBACK}:{port}/ until you press Ctrl-C")
    if options.browser:
        webbrowser.open(f"http://{_LOOPBACK}:{port}/")
    config = uvicorn.Config(app, interface="asgi3", log_level="error", timeout_graceful_shutdown=1)
    with listener, handing_notices_to(jobs.keep_notice):
        uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, port: int) -> ASGIApp:
    """Refuse what another web site asks of us through the user's browser, and too large a file."""
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close"})
            return await PlainTextResponse("Forbidden", 403)(scope, receive, send)
        if int(headers.get("content-length", 0)) > forms.MOST_MEGABYTES * 10**6:
            while (await receive()).get("more_body"):  # or the browser would not show the answer
                pass
            refusal = f"Over {forms.MOST_MEGABYTES} MB: run wekapriori explore FILE"
            return await PlainTextResponse(refusal, 413)(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
