"""The parameters of `asset-patch`."""

from editor_backend.contract.base import Json, Mutation, required


class AssetPatch(Mutation):
    path: str = required("Any JSON asset, such as a .mat.json file.")
    patch: Json = required("A JSON Merge Patch: objects merge, null removes a key, lists replace.")

    @property
    def subject(self) -> str:
        return self.path
