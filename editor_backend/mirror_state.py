"""What the messages of `/ws/watch` add up to, whichever socket brings them.

The Blender add-on carries this file, so it imports only the standard library.
"""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]


def retry_pauses() -> Iterator[float]:
    """The seconds to wait before each attempt to connect again."""
    pause = 0.1
    while True:
        yield pause
        pause = min(pause * 2, 2.0)


class MirrorState:
    def __init__(self, *, resolved: bool, path: str | None, proposal: str | None) -> None:
        self.entities: dict[str, Json] = {}
        """Rows by key."""
        self.assets: dict[str, Json] = {}
        """`{path, guid, assetType, data}` by path, unsaved edits included."""
        self.state: Json = {}
        """What `/api/editor-state` answers."""
        self.scene_path: str | None = None
        self.revision = 0
        self.connected = False
        """False until a snapshot arrives, and while the copy may be stale."""
        options = {"resolved": "1" if resolved else None, "path": path, "proposal": proposal}
        self.query = {name: value for name, value in options.items() if value is not None}
        """What to ask `/ws/watch` for. Its path follows a rename."""

    def apply(self, message: Json) -> None:
        """Brings the copy up to date with one message."""
        match message["type"]:
            case "snapshot":
                self.entities = {row["key"]: row for row in message["entities"]}
                self.assets = {asset["path"]: asset for asset in message["assets"]}
                self.state = message["state"]
                self.scene_path = message["scenePath"]
                if "path" in self.query:
                    self.query["path"] = self.scene_path or ""
                self.revision = message["revision"]
                self.connected = True
            case "change":
                for key in message["remove"]:
                    self.entities.pop(key, None)
                self.entities.update((row["key"], row) for row in message["upsert"])
                self.revision = message["revision"]
            case "asset" if message["data"] is None:
                self.assets.pop(message["path"], None)
            case "asset":
                self.assets[message["path"]] = {k: v for k, v in message.items() if k != "revision"}
            case "state":
                self.state = message["state"]
                if not self.query.keys() & {"path", "proposal"}:
                    self.scene_path = self.state["scenePath"]
            case "closed" | "disconnected":
                self.connected = False
