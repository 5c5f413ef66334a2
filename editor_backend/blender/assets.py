"""The project's assets by GUID, the files behind them, and which entities use them."""

from collections import defaultdict
from typing import NamedTuple
from urllib.parse import quote

from ..mirror_state import Json
from .daemon import Daemon, Refused
from .values import fields

_SIDECAR = ".meta.json"


class MeshSource(NamedTuple):
    """What to ask `/meshes` for. `stamp` changes with a model's file."""

    name: str
    piece: str | None = None
    stamp: str | None = None


class Assets:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._by_guid: dict[str, Json] = {}
        self._by_path: dict[str, Json] = {}
        self._users: defaultdict[str, set[str]] = defaultdict(set)
        # Each reply, or why there was none.
        self._meshes: dict[MeshSource, Json | Refused] = {}

    def reset(self, by_path: dict[str, Json]) -> None:
        """Takes a snapshot's assets. What couldn't be fetched is tried again."""
        self._by_path = dict(by_path)
        self._by_guid = {str(asset["guid"]): asset for asset in reversed(by_path.values())}
        self._users.clear()
        self._meshes = {key: got for key, got in self._meshes.items() if isinstance(got, dict)}

    def change(self, asset: Json) -> set[str]:
        """Takes an `asset` message, and returns the keys of the entities that it bears on."""
        guids = {str(asset["guid"])}
        if old := self._by_path.pop(asset["path"], None):
            guids.add(guid := str(old["guid"]))
            if self._by_guid.get(guid) is old:
                del self._by_guid[guid]
        if asset["data"] is not None:
            self._by_path[asset["path"]] = self._by_guid[str(asset["guid"])] = asset
        if asset["assetType"] == "meta":
            self._meshes = {key: got for key, got in self._meshes.items() if key.name not in guids}
        return {key for guid in guids for key in self._users.pop(guid, ())}

    def find(self, guid: str, kind: str, user: str) -> Json | None:
        """Notes that the entity with the key `user` is to be drawn again when the asset changes."""
        if not guid:
            return None
        self._users[guid].add(user)
        asset = self._by_guid.get(guid)
        return asset if asset and asset["assetType"] == kind else None

    def model(self, guid: str, user: str, piece: str | None = None) -> MeshSource:
        if not (sidecar := self.find(guid, "meta", user)):
            raise Refused(f"No model has the GUID {guid}.")
        return MeshSource(guid, piece, sidecar["stamp"])

    def piece(self, guid: str, user: str) -> MeshSource:
        if not (asset := self.find(guid, "mesh", user)):
            raise Refused(f"No mesh file has the GUID {guid}.")
        data = fields(asset["data"])
        return self.model(str(data.get("model")), user, str(data.get("mesh")))

    def meshes(self, source: MeshSource) -> Json:
        if source not in self._meshes:
            query = {} if source.piece is None else {"piece": source.piece}
            route = f"/meshes/{quote(source.name, safe='', errors='replace')}"
            try:
                self._meshes[source] = self._daemon.get(route, **query)
            except Refused as refusal:
                self._meshes[source] = refusal
        if isinstance(got := self._meshes[source], Refused):
            raise got.with_traceback(None)
        return got

    def file(self, path: str) -> bytes:
        return self._daemon.download(f"/files{quote(path)}")


def described_file(sidecar: Json) -> str:
    return str(sidecar["path"]).removesuffix(_SIDECAR)
