"""`editor.toml`, the project's optional settings."""

import tomllib
from collections.abc import Callable, Iterable, MutableMapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from editor_backend.contract.base import Mode
from editor_backend.errors import Refusal
from editor_backend.scene.schema.traits import STRUCTURE_TRAITS, TRAITS, Field, Trait, field_like
from editor_backend.store.atomic import write_atomically


class Config(msgspec.Struct, forbid_unknown_fields=True):
    """The settings in `editor.toml`, with their defaults."""

    allowed_origins: list[str] = []
    browser: str | None = None
    exposure: Annotated[float, msgspec.Meta(gt=0, le=1000)] = 1.2
    mode: Mode | None = None
    renderer_timeout: Annotated[float, msgspec.Meta(gt=0)] = 30
    scaffold: str | None = None
    structure_traits: list[str] = []
    tone_mapping: Literal["ACESFilmic", "AgX", "Neutral", "Linear", "None"] = "ACESFilmic"
    traits: dict[str, dict[str, Any]] = {}

    @property
    def structure(self) -> frozenset[str]:
        """The traits that don't count as content when a save is checked for a wipe."""
        return STRUCTURE_TRAITS.union(self.structure_traits)

    def schemas(self) -> dict[str, Trait]:
        """The known traits with the project's own, which may also add fields to a known one."""
        schemas = dict(TRAITS)
        for name, declared in self.traits.items():
            known = TRAITS.get(name, Trait("Declared in editor.toml.", {}))
            fields = {
                key: _declared(value, known.fields.get(key))
                for key, value in msgspec.to_builtins(declared).items()
            }
            schemas[name] = msgspec.structs.replace(known, fields=known.fields | fields)
        return schemas


def _declared(value: Any, known: Field | None) -> Field:
    """A field as `editor.toml` declares it.

    A new default leaves a known field its type and limits.
    """
    if type(value) is dict:
        return msgspec.convert(value, Field)
    field = field_like(value)
    if known and field_like(known.default).type == field.type:
        return msgspec.structs.replace(known, default=value)
    return field


def read_config(root: Path) -> Config:
    try:
        text = (root / "editor.toml").read_text("utf-8-sig")
        config = msgspec.convert(tomllib.loads(text), Config)
        config.schemas()
    except FileNotFoundError:
        return Config()
    except (OSError, ValueError) as error:
        raise Refusal("unreadable_file", f"editor.toml can't be used: {error}.") from None
    return config


def write_mode(root: Path, mode: Mode) -> None:
    _edit_config(root, lambda settings: settings.update(mode=mode))


def allow_origins(root: Path, origins: Iterable[str]) -> list[str]:
    """Adds those that aren't allowed yet, and returns them."""
    known = {origin.rstrip("/").lower() for origin in read_config(root).allowed_origins}
    wanted = dict.fromkeys(origin.rstrip("/").lower() for origin in origins)

    def add(settings: MutableMapping[str, Any]) -> None:
        settings.setdefault("allowed_origins", [])
        settings["allowed_origins"].extend(added)

    if added := [origin for origin in wanted if origin not in known]:
        _edit_config(root, add)
    return added


def _edit_config(root: Path, edit: Callable[[MutableMapping[str, Any]], None]) -> None:
    """Changes `editor.toml`. The rest of the file stays as it is, comments included."""
    import tomlkit

    file = root / "editor.toml"
    try:
        text = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
        settings = tomlkit.parse(text)
        edit(settings)
        write_atomically(file, tomlkit.dumps(settings).encode())
    except (OSError, ValueError) as error:
        raise Refusal("save_failed", f"editor.toml can't be updated: {error}.") from None
