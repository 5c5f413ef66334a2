"""A large body is screened before it is decoded, which must change no verdict."""

import json

import psutil
import pytest

from editor_backend.contract.parsing import parse_request
from editor_backend.contract.registry import BY_NAME, CALLS
from editor_backend.errors import Refusal
from tests.faults.system import linux_only
from tests.support import add, set_trait

PADDING = b" " * 70_000
MUTATE = BY_NAME["scene-mutate"]
# One of each JSON type, and what the contract's special types take.
VALUES = [None, True, 1, 2**70, 0.5, "", "agent", [], ["a"], [1], [[0.5]], {}, {"a": 1}, {"id": 1}]


def verdict(call, body, padding=b""):
    try:
        return parse_request(call, json.dumps(body).encode() + padding)[2]
    except Refusal as refusal:
        return refusal


@pytest.mark.parametrize("call", [c for c in CALLS if c.method == "POST"], ids=lambda c: c.name)
def test_the_screen_objects_only_to_what_the_declaration_does(call):
    for name, field in call.params.model_fields.items():
        for value in VALUES:
            body = {field.alias or name: value}
            small, large = (str(verdict(call, body, pad)) for pad in (b"", PADDING))
            if large != small:
                with pytest.raises(ValueError) as caught:
                    call.params.model_validate(body)
                assert any(e["loc"][:1] == tuple(body) for e in caught.value.errors()), body


def test_the_same_holds_for_each_field_of_each_op():
    definitions = MUTATE.params.model_json_schema()["$defs"].values()
    for schema in (d for d in definitions if "op" in d.get("properties", ())):
        tag = schema["properties"]["op"]["const"]
        for name in schema["properties"]:
            for value in VALUES:
                op = dict.fromkeys(schema["required"], "a") | {"op": tag, name: value}
                small, large = (verdict(MUTATE, {"ops": [op]}, pad) for pad in (b"", PADDING))
                assert small == large or (small.code, small.details) == (large.code, large.details)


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


@linux_only
def test_millions_of_unknown_keys_at_any_depth_are_refused_under_a_cap_on_memory(daemon):
    keys = b"{" + b",".join(b'"k%07d":1' % n for n in range(4_900_000)) + b"}"
    items = b"[" + b"1," * 31_000_000 + b"1]"
    process = psutil.Process(daemon.process.pid)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + (500 << 20), -1))
    for route, body, filling, code in [
        ("scene-mutate", b"%s", keys, "invalid_request"),
        ("scene-mutate", b"%s", items, "invalid_request"),
        ("scene-mutate", b'{"label":%s}', keys, "invalid_request"),
        ("scene-mutate", b'{"ops":%s}', items, "invalid_op"),
        ("scene-mutate", b'{"ops":[%s]}', keys, "invalid_op"),
        ("scene-mutate", b'{"ops":[{"op":"addEntity","spec":%s}]}', keys, "invalid_op"),
        ("scene-mutate", b'{"ops":[{"op":"removeEntity","entity":%s}]}', keys, "invalid_op"),
        ("scene-mutate", b'{"ops":[{"op":"setTrait","fields":%s}]}', keys, "too_large"),
        ("scene-mutate", b'{"ops":[{"op":"setTrait","fields":%s}]}', items, "invalid_op"),
        ("scene-mutate", b'{"ops":[{"op":"addEntity","traits":{"A":%s}}]}', keys, "too_large"),
        ("editor-action", b'{"action":%s}', keys, "invalid_request"),
        ("editor-action", b'{"other":%s,"action":"undo"}', keys, "invalid_request"),
        ("editor-action", b'{"action":"delete-entities","guids":%s}', items, "invalid_request"),
    ]:
        reply = daemon.request("POST", f"/api/{route}", body % filling).refused(code)
        assert len(reply["error"]) < 2000
    daemon.mutate(add("A")).ok()
