"""Comments and decisions on a proposal: what they hold, what they survive, and who hears."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from editor_backend.client import Client, find
from editor_backend.session import discussions
from editor_backend.session.discussions import Comment, Discussions, Place
from editor_backend.session.steps import Origin
from tests.support import OTHER, add, remove, set_trait

AWKWARD = '<img src=x onerror=alert(1)> "left" \x1b[2J\r\n\t猫 🙂 accept-proposal {ops} '
PERSON = {"source": "human", "actor": "ana"}


@pytest.fixture
def idea(daemon):
    daemon.act("propose", name="idea", actor="bot").ok()
    daemon.mutate(add("Lamp"), add("Rug"), remove("Sun"), proposal="idea", actor="bot").ok()
    return daemon


def say(daemon, text, proposal="idea", **params):
    return daemon.act("comment", proposal=proposal, text=text, **(PERSON | params)).ok()["id"]


def listed(daemon, **query):
    return daemon.get("comments", **(query or {"proposal": "idea"})).ok()


def decisions(daemon):
    return [row["decision"] for row in listed(daemon)["decisions"]]


def test_a_thread_is_started_answered_resolved_and_opened_again(idea):
    first = say(idea, AWKWARD, entity="Lamp", point=[1, 2, 3.5])
    answer = say(idea, "Moved it.", replyTo=first, source="agent", actor="bot")
    say(idea, "Thanks.", replyTo=answer)
    rows = listed(idea)["comments"]
    assert [(r["text"], r["actor"], r["replyTo"]) for r in rows] == [
        (AWKWARD, "ana", None), ("Moved it.", "bot", first), ("Thanks.", "ana", first),
    ]  # fmt: skip
    assert all(
        (r["entity"], r["entityName"], r["point"], r["resolved"])
        == ("g-lamp", "Lamp", [1, 2, 3.5], False)
        for r in rows
    )
    assert idea.act("resolve-comment", id=answer).ok()["id"] == first
    assert [row["resolved"] for row in listed(idea)["comments"]] == [True] * 3
    assert idea.proposals()["idea"]["openThreads"] == 0
    say(idea, "One more thing.", replyTo=first)
    assert idea.proposals()["idea"]["openThreads"] == 1
    page = listed(idea, proposal="idea", limit=3)
    rest = listed(idea, proposal="idea", cursor=page["nextCursor"])
    assert [row["text"] for row in rest["comments"]] == ["One more thing."]


def test_a_comment_can_be_on_what_is_removed_what_stays_and_what_is_elsewhere(idea):
    idea.mutate(add("Far"), proposal="idea", scenePath=OTHER).ok()
    for entity in ("Sun", "g-table", "Far", OTHER):
        say(idea, "Why?", entity=entity)
    assert [(row["entity"], row["path"]) for row in listed(idea)["comments"]] == [
        ("g-sun", "/main.scene.json"),
        ("g-table", "/main.scene.json"),
        ("g-far", f"/{OTHER}"),
        (f"/{OTHER}", f"/{OTHER}"),
    ]


def test_bad_comments_are_refused_and_leave_nothing(idea):
    idea.act("propose", name="other").ok()
    elsewhere = say(idea, "Hello", "other")
    for code, params in [
        ("not_found", {"proposal": "ideas"}),
        ("entity_not_found", {"entity": "Lump"}),
        ("not_found", {"replyTo": 999}),
        ("invalid_request", {"replyTo": elsewhere}),
        ("invalid_request", {"text": " \n"}),
        ("invalid_request", {"text": "x" * 10_001}),
        ("invalid_request", {"point": [1, 2]}),
        ("invalid_request", {"resolve": True}),
        ("invalid_request", {"proposal": None}),
    ]:
        idea.act("comment", **{"proposal": "idea", "text": "Hi"} | params).refused(code)
    idea.act("resolve-comment", id=999).refused("not_found")
    assert listed(idea)["comments"] == []


def test_comments_outlive_every_fate_of_their_proposal_and_a_kill_after_each(idea):
    once = {"requestId": "once"}
    first = say(idea, AWKWARD, entity="Lamp", **once)
    idea.act("resolve-comment", id=say(idea, "Fine.", entity="Rug")).ok()
    comments = listed(idea)["comments"]
    for action, params in [
        ("reject-proposal", {"name": "idea", "reason": AWKWARD}),
        ("restore-proposal", {"name": "idea"}),
        ("accept-proposal", {"name": "idea", "entities": ["g-rug"]}),
        ("accept-proposal", {"name": "idea"}),
        ("undo", {}),
        ("redo", {}),
    ]:
        idea.act(action, **params).ok()
        idea.crash_and_restart()
        assert listed(idea)["comments"] == comments, action
        if action == "reject-proposal":
            assert idea.get("proposals")["rejected"][0]["reason"] == AWKWARD
        if action == "undo":
            assert idea.proposals()["idea"]["openThreads"] == 1
    assert decisions(idea) == [
        "rejected", "proposed again", "partly accepted", "accepted", "proposed again", "accepted",
    ]  # fmt: skip
    assert say(idea, AWKWARD, entity="Lamp", **once) == first

    idea.act("propose", name="idea").ok()
    assert listed(idea)["comments"] == []
    assert listed(idea, entry=idea.history()[0]["entry"])["comments"] == comments
    assert say(idea, "A new one") > max(row["id"] for row in comments)


def test_a_wait_ends_with_a_comment_a_decision_or_the_timeout(idea):
    with Client(idea.url, actor="bot") as bot, ThreadPoolExecutor() as threads:
        bot.comment("idea", "My own words wake nobody.")
        assert bot.wait_for_review("idea", timeout=0.05).timedOut
        waiting = threads.submit(bot.wait_for_review, "idea", timeout=30)
        idea.mutate(set_trait("Table", x=1)).ok()
        asked = say(idea, "Left, please.")
        news = waiting.result()
        assert ([one.id for one in news.comments], news.open) == ([asked], ["idea"])

        waiting = threads.submit(bot.wait_for_review, "idea", since=news.latest, timeout=30)
        idea.act("reject-proposal", name="idea", reason="Too dark.").ok()
        news = waiting.result()
        assert (news.comments, news.decisions[0].reason, news.open) == ([], "Too dark.", [])
        assert not bot.wait_for_review("idea", since=news.latest, timeout=30).timedOut
        bot.resolve_comment(asked)
        assert [one.resolved for one in bot.comments("idea")] == [False, True]


def test_a_wait_holds_up_no_stop(idea):
    with find(idea.root) as client, ThreadPoolExecutor() as threads:
        waiting = threads.submit(idea.get, "wait-for-review", proposal="idea", timeout=100)
        assert client.wait_for_review("idea", timeout=0.2).timedOut
        idea.process.send_signal(signal.SIGTERM)
        assert "stopped" in waiting.result()["error"]


def test_only_the_oldest_discussions_of_proposals_that_are_gone_are_forgotten(monkeypatch):
    monkeypatch.setattr(discussions, "KEPT_DISCUSSIONS", 2)
    kept, origins = Discussions(), [Origin(f"p{n}", "agent", n) for n in range(1, 6)]
    for origin in origins:
        about = {"proposal": origin, "proposal_name": origin.label, "origin": origin}
        kept.put(Comment(id=origin.ts, text="Hi", place=Place(), **about))
    kept.forget_old({origins[0]})
    assert [discussion.name for discussion in kept] == ["p1", "p4", "p5"]
    assert [number for number, remark in kept.unlogged.items() if remark is None] == [2, 3]
