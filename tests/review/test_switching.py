"""A watcher switches between proposals without a new snapshot."""

from tests.support import add, remove, set_trait
from tests.watching import watching


def test_a_switch_sends_only_what_differs_and_ends_up_as_a_snapshot_would(daemon):
    daemon.act("prefab", prefabAction="instantiate", path="lamp.prefab.json", name="Lamp").ok()
    for name, ops in (("a", [add("Rug"), remove("Sun")]), ("b", [set_trait("Table", x=7)])):
        daemon.act("propose", name=name).ok()
        daemon.mutate(*ops, proposal=name).ok()
    daemon.mutate(set_trait("Bulb", y=5), scenePath="lamp.prefab.json", proposal="b").ok()

    with watching(daemon, resolved=1) as watcher, watching(daemon, resolved=1) as other:

        def switch(name):
            watcher.send(type="switch", proposal=name)
            shown = watcher.next_of("switched")["proposal"]
            with watching(daemon, resolved=1, **({"proposal": shown} if shown else {})) as fresh:
                assert watcher.rows == fresh.rows
            return shown

        assert [switch(name) for name in ("a", "b", None, "nobody's", "a")] == [
            "a", "b", None, None, "a",
        ]  # fmt: skip
        daemon.act("accept-proposal", name="a").ok()
        watcher.next_of("closed")
        daemon.mutate(add("Later")).ok()
        assert switch("b") == "b"
        assert "Sun" not in other.until(lambda rows: "Later" in rows)
    assert [message["type"] for message in watcher.seen].count("snapshot") == 1
    sent = {row["name"] for message in watcher.seen for row in message.get("upsert", ())}
    assert {"Rug", "Table", "Bulb"} <= sent and "Kitchen" not in sent
