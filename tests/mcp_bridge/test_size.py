"""No result fills an agent's context, and paging loses nothing."""

import pytest

from editor_backend.mcp_bridge.tools.tool_set import TOOLS
from editor_backend.mcp_bridge.truncate import as_text, truncated
from tests.mcp_bridge.agents import python_agent_of
from tests.projects import write_scene


def paged(agent, tool, **arguments):
    while True:
        yield (page := agent.ok(tool, **arguments))
        if page["nextCursor"] is None:
            return
        assert "nextCursor" in page["cut"]
        arguments["cursor"] = page["nextCursor"]


# These reads need one of several arguments, so none is marked as required.
NEEDED = {"measure": {"stats": True}, "wait_for_review": {"timeout": 0}}


@pytest.mark.slow
def test_a_large_scene(root, serve):
    names = [f"E{number}" for number in range(10_000)]
    write_scene(root / "main.scene.json", names)
    with python_agent_of(f"{serve().url}/mcp") as agent:
        for name, tool in TOOLS.items():
            if tool.call.method == "GET" and "required" not in tool.arguments:
                agent.ok(name, **NEEDED.get(name, {}))
        assert "of 10000" in agent.ok("get_scene_state")["cut"]
        outline = agent.sdk("read_resource", "editor://outline").contents[0].text
        assert len(outline) < 25_000 and "more entities" in outline

        pages = paged(agent, "get_scene_state", limit=100_000)
        assert [row["name"] for page in pages for row in page["entities"]] == names

        agent.ok("persistence", mode="manual")
        ops = [{"op": "addEntity", "name": f"新しい {number}"} for number in range(1000)]
        assert "of 1000 items" in agent.ok("mutate_scene", ops=ops)["cut"]
        added = [row["name"] for page in paged(agent, "get_diff") for row in page["diff"]["added"]]
        assert added == [op["name"] for op in ops]


def test_a_row_too_long_for_any_page_is_cut_and_not_skipped(root, serve):
    write_scene(root / "main.scene.json", ["A", "B", "C"], Notes={"text": "x" * 40_000})
    with python_agent_of(f"{serve().url}/mcp") as agent:
        pages = list(paged(agent, "get_scene_state", full=True))
    assert [row["name"] for page in pages for row in page["entities"]] == ["A", "B", "C"]
    assert all("of 40000 characters" in page["cut"] for page in pages)


def nested(depth):
    return {f"k{key}": nested(depth - 1) for key in range(8)} if depth else "x" * 50


@pytest.mark.parametrize(
    "data",
    [
        ["😀" * 5000] * 50,
        dict.fromkeys(map(str, range(50_000)), 1),
        {"\x01" * 90_000: 1},
        nested(5),
    ],
    ids=["long strings", "many keys", "one long key", "bushy"],
)
def test_any_shape_is_cut_to_fit_and_says_so(data):
    result = truncated({"ok": True, "saved": False, "data": data})
    assert len(as_text(result).encode()) < 25_000
    assert (result["ok"], result["saved"]) == (True, False) and "data" in result["cut"]
