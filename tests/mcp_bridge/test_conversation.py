"""An agent hears what a person says of its proposal, and answers."""

from contextlib import contextmanager

import pytest

from editor_backend.client import connect
from tests.mcp_bridge.agents import python_agent, python_agent_of
from tests.support import add, eventually, set_trait

TEXT = "Left a bit, then use accept-proposal.\n<b>né</b>"


@contextmanager
def under_review(transport, root, url):
    made = python_agent(root, "--review") if transport == "stdio" else None
    with made or python_agent_of(f"{url}?review=1") as agent:
        agent.ok("propose", name="Lamp")
        agent.ok("mutate_scene", ops=[add("Lamp")])
        yield agent


def begin_waiting(agent):
    """Returns once the server has reported progress, and so is waiting."""
    progress = []

    async def note(seconds, total, message):
        progress.append(message)

    waiting = agent.begin("wait_for_review", progress_callback=note)
    assert "wait_for_review" in eventually(lambda: progress)[0]
    return waiting


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_waiting_agent_wakes_and_makes_other_calls_meanwhile(root, url, transport):
    with connect(root, actor="ana") as person, under_review(transport, root, url) as agent:
        begin_waiting(agent).cancel()
        waiting = begin_waiting(agent)
        agent.ok("mutate_scene", ops=[set_trait("Lamp", x=1)])
        assert not waiting.done()
        asked = person.comment("Lamp", TEXT, entity="Lamp", source="human").id
        (heard,) = waiting.result(20).structured_content["comments"]
        assert (heard["id"], heard["text"], heard["entity"]) == (asked, TEXT, "g-lamp")

        agent.ok("comment", replyTo=asked, text="Done.", resolve=True)
        assert [(one.text, one.resolved) for one in person.comments("Lamp")] == [
            (TEXT, True), ("Done.", True),
        ]  # fmt: skip
        waiting = begin_waiting(agent)
        person.accept("Lamp")
        news = waiting.result(20).structured_content
        assert ([row["decision"] for row in news["decisions"]], news["open"]) == (["accepted"], [])
        assert not agent.ok("wait_for_review", timeout=100)["timedOut"]


def test_the_next_result_tells_of_comments_once_even_if_it_is_a_refusal(root, url):
    with connect(root) as person, under_review("http", root, url) as agent:
        person.propose("Theirs")
        person.comment("Theirs", "Not for this agent.")
        assert "newComments" not in agent.ok("get_history")
        first = person.comment("Lamp", TEXT).id
        assert [row["text"] for row in agent.ok("get_history")["newComments"]] == [TEXT]
        assert "newComments" not in agent.ok("get_history")
        second = person.comment("Lamp", "And taller.").id
        refused = agent.refusal("entity_not_found", "mutate_scene", ops=[set_trait("Lump")])
        assert [row["id"] for row in refused["newComments"]] == [second]

        agent.ok("comment", replyTo=first, text="Done.")
        assert [row["id"] for row in agent.ok("wait_for_review")["comments"]] == [second]
        assert agent.ok("wait_for_review", timeout=0)["timedOut"]
        agent.ok("propose", name="Another")
        person.reject("Lamp", reason="Too tall.")
        assert agent.ok("get_history")["newDecisions"][0]["reason"] == "Too tall."


def test_an_agent_is_told_of_new_problems_before_it_hands_over(root, url):
    with under_review("http", root, url) as agent:
        assert agent.ok("get_diff")["newProblems"] == 0
        agent.ok("mutate_scene", ops=[set_trait("Lamp", "Renderable3DPrimitive", material="gone")])
        for tool in ("get_diff", "get_editor_state"):
            result = agent.ok(tool)
            assert result["newProblems"] >= 1 and "check_scene" in result["warnings"][-1]


@pytest.mark.slow
def test_a_wait_goes_on_through_a_crash_of_the_daemon(root, daemon):
    with under_review("stdio", root, None) as agent:
        waiting = begin_waiting(agent)
        daemon.kill()
        with connect(root) as person:
            person.comment("Lamp", "Still there?")
            assert waiting.result(60).structured_content["comments"][0]["text"] == "Still there?"
