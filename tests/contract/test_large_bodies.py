"""A large body gets the same verdict as a small one, and can't exhaust the daemon's memory."""

import json

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editor_backend.api.registry import BY_NAME, parse_request
from editor_backend.contract import body_limits
from editor_backend.errors import Refusal
from tests.faults.system import linux_only
from tests.support import add, set_trait

PADDING = b" " * 110_000
MUTATE = BY_NAME["scene-mutate"]
TEXT = st.text('{}[]:,"\\a', max_size=4)
JSON = st.recursive(TEXT | st.none(), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner))


def verdict(call, body, padding=b""):
    try:
        return parse_request(call, json.dumps(body).encode() + padding)[2]
    except Refusal as refusal:
        return refusal


def widest(value):
    if isinstance(value, dict):
        return max(len(value), widest(list(value.values())))
    return max(map(widest, value), default=0) if isinstance(value, list) else 0


@given(JSON)
def test_keys_are_counted_for_each_object_whatever_the_strings_hold(value):
    text = json.dumps(value).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(body_limits, "MAX_KEYS", widest(value))
        body_limits.check_limits(text)
        patch.setattr(body_limits, "MAX_KEYS", widest(value) - 1)
        with pytest.raises(Refusal, match="keys"):
            body_limits.check_limits(text)


def test_a_full_batch_passes_and_one_more_op_does_not():
    ops = [set_trait("a,b:{", x=1)] * 100_000
    assert verdict(MUTATE, {"ops": ops}) == {"ops": ops}
    assert verdict(MUTATE, {"ops": [*ops, ops[0]]}).code == "too_large"


@pytest.mark.parametrize(
    "body",
    [
        {"ops": [], "lable": "a"},
        {"ops": [add("A"), set_trait("A") | {"feilds": {}}]},
        {"ops": [add("A"), {"op": "addEntity", "spec": {"knd": "light"}}]},
        {"ops": [add("A"), {"op": "setTriat"}]},
        {"ops": [add("A"), {}]},
        [],
    ],
)
def test_a_misspelling_is_explained_in_the_same_words(body):
    assert verdict(MUTATE, body, PADDING).reply() == verdict(MUTATE, body).reply()


@pytest.mark.slow
@linux_only
def test_millions_of_unknown_keys_at_any_depth_are_refused_under_a_cap_on_memory(daemon):
    keys = b"{" + b",".join(b'"k%07d":1' % n for n in range(4_900_000)) + b"}"
    items = b"[" + b"1," * 31_000_000 + b"1]"
    fewer = b"[" + b"1," * 5_000_000 + b"1]"  # within the limits, and each one wrong
    process = psutil.Process(daemon.process.pid)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + (500 << 20), -1))
    for route, body, filling, code in [
        ("scene-mutate", b"%s", keys, "too_large"),
        ("scene-mutate", b"%s", items, "too_large"),
        ("scene-mutate", b'{"label":%s}', keys, "too_large"),
        ("scene-mutate", b'{"ops":%s}', items, "too_large"),
        ("scene-mutate", b'{"ops":[%s]}', keys, "too_large"),
        ("scene-mutate", b'{"ops":[{"op":"addEntity","spec":%s}]}', keys, "too_large"),
        ("scene-mutate", b'{"ops":[{"op":"removeEntity","entity":%s}]}', keys, "too_large"),
        ("scene-mutate", b'{"ops":[{"op":"setTrait","fields":%s}]}', keys, "too_large"),
        ("scene-mutate", b'{"ops":[{"op":"setTrait","fields":%s}]}', items, "too_large"),
        ("scene-mutate", b'{"ops":[{"op":"addEntity","traits":{"A":%s}}]}', keys, "too_large"),
        ("editor-action", b'{"action":%s}', keys, "too_large"),
        ("editor-action", b'{"other":%s,"action":"undo"}', keys, "too_large"),
        ("editor-action", b'{"action":"delete-entities","guids":%s}', items, "too_large"),
        ("scene-mutate", b'{"ops":%s}', fewer, "too_large"),
        (
            "scene-mutate",
            b'{"ops":[{"op":"addEntity","spec":{"holes":[%s]}}]}',
            fewer,
            "invalid_op",
        ),
        ("editor-action", b'{"action":"delete-entities","guids":%s}', fewer, "invalid_request"),
    ]:
        reply = daemon.request("POST", f"/api/{route}", body % filling).refused(code)
        assert len(reply["error"]) < 2000
    daemon.mutate(add("A")).ok()
