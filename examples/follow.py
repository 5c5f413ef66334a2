"""Prints each change of the live scene: python examples/follow.py [URL]"""

import asyncio
import contextlib
import sys

from editor_backend.mirror import Mirror


async def follow(url: str) -> None:
    mirror = Mirror(url, resolved=True)
    async for message in mirror.follow():
        match message["type"]:
            case "snapshot":
                print(f"{mirror.scene_path}: {len(mirror.entities)} entities", flush=True)
            case "change":
                for row in message["upsert"]:
                    at = row["traits"].get("Transform")
                    place = f" at {at['x']}, {at['y']}, {at['z']}" if at else ""
                    print(f"{message['source']} set {row['name']}{place}", flush=True)
                if message["remove"]:
                    print(f"{len(mirror.entities)} entities are left", flush=True)
            case "asset":
                print(f"{message['path']} changed", flush=True)
            case "disconnected":
                print("waiting for the daemon", flush=True)


with contextlib.suppress(KeyboardInterrupt):
    asyncio.run(follow(sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:7420"))
