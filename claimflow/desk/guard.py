"""The desk has no login, so it answers only its own page, reached by a loopback name."""

import re

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from claimflow.report.html import content_policy

# Any port, since an SSH tunnel may end on another.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::[0-9]{1,5})?", re.IGNORECASE)


class OwnPageOnly(BaseHTTPMiddleware):
    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        if refusal := _refusal(request):
            return PlainTextResponse(refusal, 403)
        response = await call_next(request)
        response.headers.update(
            {
                "Content-Security-Policy": f"{content_policy()}; frame-ancestors 'none'",
                "X-Content-Type-Options": "nosniff",
                "Cache-Control": "no-store",
            }
        )
        return response


def _refusal(request: Request) -> str | None:
    host = request.headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return "The desk answers only at 127.0.0.1 or localhost."
    own = f"http://{host}"
    if request.headers.get("origin", own) != own:
        return "The desk answers only its own page."
    # Another site's form cannot send this type, and its scripts must first ask, with an Origin.
    if request.method == "POST" and request.headers.get("content-type") != "application/json":
        return "The desk takes decisions as application/json."
    return None
