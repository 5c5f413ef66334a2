"""The one place that knows the kinds of renderer, and which one has the seat."""

import secrets
from collections.abc import Callable

from editor_backend.errors import Refusal
from editor_backend.renderers import protocol
from editor_backend.renderers.link import Link
from editor_backend.renderers.port import Port
from editor_backend.renderers.replica import ReplicaPort
from editor_backend.renderers.third_party import ThirdPartyPort
from editor_backend.session.session import Session


class Seat:
    """If `supervised`, it is the daemon's own renderer's for good. Otherwise it starts empty."""

    def __init__(self, session: Session, timeout: float, *, supervised: bool) -> None:
        self._session, self.timeout = session, timeout
        self.secret = secrets.token_hex()
        self.own = ReplicaPort(session, timeout, supervised=True) if supervised else None
        self.port = Port()
        session.observers.append(self.port)
        self.take(self.own or self.port)

    def check(self, hello: protocol.Hello) -> None:
        if hello.protocol != protocol.PROTOCOL:
            raise Refusal("invalid_request", f"This daemon speaks protocol {protocol.PROTOCOL}.")
        if hello.replica not in (None, protocol.REPLICA):
            raise Refusal("invalid_request", "Run the renderer_stub of the daemon's own release.")
        offered = (hello.supervisorPass or "").encode()
        if self.own and not secrets.compare_digest(offered, self.secret.encode()):
            raise Refusal(
                "in_use",
                "A renderer is already connected: the daemon's own. For yours, serve --headless.",
            )
        if not self.own and (link := self.port.link) and not link.closed:
            raise Refusal("in_use", f"A renderer is already connected: {link.hello.name}.")

    def port_for(self, link: Link, wake: Callable[[], object]) -> Port:
        """`wake` is called when the renderer has said something unasked."""
        if link.hello.replica is None:
            return ThirdPartyPort(self._session, link, wake)
        port = ReplicaPort(self._session, self.timeout, supervised=False)
        port.connect(link)
        return port

    def take(self, port: Port) -> None:
        observers = self._session.observers
        observers[observers.index(self.port)] = self.port = port
        self._session.capacity = port.capacity
        self._session.library_revision += 1

    def vacate(self) -> None:
        self.port.leave()
        self.take(Port())

    @property
    def is_deserted(self) -> bool:
        """Whether its renderer has gone, and won't be restarted."""
        return bool(not self.own and self.port.link and self.port.link.closed)
