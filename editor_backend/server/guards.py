"""Who may call: the Host, Origin and token checks."""

import hashlib
import ipaddress
import secrets
import socket

from aiohttp import web

from editor_backend.errors import Refusal, brief

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _is_address(name: str) -> bool:
    try:
        return bool(ipaddress.ip_address(name.strip("[]")))
    except ValueError:
        return False


class Guards:
    def __init__(self, host: str, port: int, token: str | None, allowed_origins: list[str]) -> None:
        names = {*_LOOPBACK_NAMES, in_url(host).lower()}
        self._public = not is_loopback(host)
        if self._public:
            names.add(socket.gethostname().lower())
        self._port = port
        self._hosts = {f"{name}:{port}" for name in names} | (names if port == 80 else set())
        self._origins = {origin.rstrip("/").lower() for origin in allowed_origins}
        self._token = token
        # Browsers share cookies between ports, and the token may not be a legal cookie value.
        self._cookie_name, self._cookie = f"editor-backend-{port}", _digest(token or "")
        self._one_time: set[str] = set()

    def check_origin(self, request: web.Request) -> str | None:
        """Returns the origin if it is a foreign one that is allowed, and so needs CORS."""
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

    def check_token(self, request: web.Request) -> web.Response | None:
        """Returns a redirect if the page is trading `?token=` for a cookie."""
        if self._token is None:
            return None
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        offered = request.query.get("token")
        if offered is not None and (offered in self._one_time or self._is_token(offered)):
            self._one_time.discard(offered)
            if request.path != "/":
                return None
            address = request.rel_url.without_query_params("token")
            response = web.Response(status=303, headers={"Location": str(address)})
            response.set_cookie(self._cookie_name, self._cookie, httponly=True, samesite="Strict")
            return response
        if scheme.lower() == "bearer" and self._is_token(bearer.strip()):
            return None
        if secrets.compare_digest(
            _digest(request.cookies.get(self._cookie_name, "")), _digest(self._cookie)
        ):
            return None
        raise Refusal(
            "unauthorized",
            "This daemon has a token. Send Authorization: Bearer TOKEN, or open /?token=TOKEN.",
        )

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(_digest(offered), self._cookie)

    def one_time_query(self) -> str:
        """Lets our own browser in, keeping the token off its command line, which others read."""
        if self._token is None:
            return ""
        self._one_time = {ticket := secrets.token_urlsafe()}
        return f"&token={ticket}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
