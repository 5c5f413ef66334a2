"""Decides who may call the daemon.

The Host and Origin checks keep web pages out. The caller check keeps other users out.
"""

import hashlib
import ipaddress
import secrets
import socket

from aiohttp import web

from editor_backend.errors import Refusal, brief
from editor_backend.server.owner import OwnerCheck

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def in_url(host: str) -> str:
    """A host as a URL spells it: an IPv6 address goes in brackets."""
    return f"[{host}]" if ":" in host else host


def _is_address(name: str) -> bool:
    try:
        return bool(ipaddress.ip_address(name.strip("[]")))
    except ValueError:
        return False


class Guards:
    """Checks each request's origin and caller.

    A `token` that the user gave is asked of every caller. Without one we make a token, and ask it
    of everyone but the user who runs the daemon.
    """

    def __init__(self, host: str, port: int, token: str | None, allowed_origins: list[str]) -> None:
        names = {*_LOOPBACK_NAMES, in_url(host).lower()}
        self._public = not is_loopback(host)
        if self._public:
            names.add(socket.gethostname().lower())
        self._port = port
        self._hosts = {f"{name}:{port}" for name in names} | (names if port == 80 else set())
        self._origins = {origin.rstrip("/").lower() for origin in allowed_origins}
        self.token = token or secrets.token_hex(24)
        self._owner_needs_token = bool(token)
        self._owner_check = OwnerCheck()
        self._browser_secret = secrets.token_hex(24)
        # A browser sends a cookie to every port of a host, so also to other users' servers. Hence
        # the port in its name, and a cookie for the owner that works only on their connections.
        self._cookie_name = f"editor-backend-{port}"
        self._guests_cookie = _digest(self.token)
        self._owners_cookie = _digest(f"owner {self.token}")

    def check_origin(self, request: web.Request) -> str | None:
        """Refuses a request from a web page that is neither ours nor allowed.

        Returns the origin of an allowed page, whose reply needs CORS headers.
        """
        host = request.headers.get("Host", "").lower()
        name, _, port = host.rpartition(":")
        # DNS rebinding needs a name, so on a public bind any literal address is ours.
        if host not in self._hosts and not (
            self._public and port == str(self._port) and _is_address(name)
        ):
            raise Refusal(
                "forbidden_origin",
                f"The Host {brief(host)} is not this daemon's. Use the URL that serve printed.",
            )
        origin = request.headers.get("Origin")
        if origin is None or origin.lower() in self._origins:
            return origin
        scheme, _, origin_host = origin.lower().partition("://")
        if scheme == "http" and (
            origin_host == host or (not self._public and origin_host in self._hosts)
        ):
            return None
        raise Refusal(
            "forbidden_origin",
            f"The origin {brief(origin)} is not allowed. Add it to allowed_origins in editor.toml.",
        )

    async def check_caller(self, request: web.Request) -> web.Response | None:
        """Refuses a caller who may not come in.

        Returns a redirect if a browser has opened `/?token=`. That takes the token out of its
        address bar and gives it a cookie instead.
        """
        offered = request.query.get("token", "")
        if _same(offered, self.token) or (
            _same(offered, self._browser_secret) and await self._is_owner(request)
        ):
            return await self._trade_for_cookie(request) if request.path == "/" else None
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        cookie = request.cookies.get(self._cookie_name, "")
        if scheme.lower() == "bearer" and _same(bearer.strip(), self.token):
            return None
        if _same(cookie, self._guests_cookie):
            return None
        owner_may_enter = not self._owner_needs_token or _same(cookie, self._owners_cookie)
        if owner_may_enter and await self._is_owner(request):
            return None
        who = "Every caller needs" if self._owner_needs_token else "Only its owner gets in without"
        raise Refusal(
            "unauthorized",
            f"{who} the daemon's token, which is in the project's .editor/daemon.json. "
            "Send Authorization: Bearer TOKEN, or open /?token=TOKEN.",
        )

    def page_query(self) -> dict[str, str]:
        """What to add to the page's address for a browser that we start.

        Other users can read a command line, so this is never the token. It is a secret that works
        only on the owner's connections.
        """
        return {"token": self._browser_secret} if self._owner_needs_token else {}

    async def _is_owner(self, request: web.Request) -> bool:
        return await self._owner_check.is_owner(request.transport)

    async def _trade_for_cookie(self, request: web.Request) -> web.Response:
        """Redirects a browser to the page without its token, and gives it a cookie instead."""
        cookie = self._owners_cookie if await self._is_owner(request) else self._guests_cookie
        address = request.rel_url.without_query_params("token")
        response = web.Response(status=303, headers={"Location": str(address)})
        response.set_cookie(self._cookie_name, cookie, httponly=True, samesite="Strict")
        return response


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _same(offered: str, secret: str) -> bool:
    """Compares in a time that says nothing about the secret."""
    return secrets.compare_digest(_digest(offered), _digest(secret))
