"""The OpenAPI document is valid and complete, and the daemon keeps to it."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from editor_backend.api.openapi import openapi_document
from editor_backend.api.registry import ACTIONS, CALLS
from editor_backend.dispatch.call import ACTION_URL
from tests.support import Daemon, write_project

# Raise it for a longer search, and set another seed.
EXAMPLES = int(os.environ.get("EDITOR_BACKEND_FUZZ_EXAMPLES", "8"))
SEED = int(os.environ.get("EDITOR_BACKEND_FUZZ_SEED", "1"))
OPERATIONS = sorted({(call.url, call.method) for call in CALLS if call.name != "stop"})


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    daemon = Daemon(write_project(tmp_path_factory.mktemp("fuzzed"))).start()
    yield daemon
    daemon.stop()


@pytest.fixture(scope="module")
def schema():
    return schemathesis.openapi.from_dict(openapi_document())


def test_the_document_is_valid_and_names_every_call(schema):
    schema.validate()
    paths = openapi_document()["paths"]
    assert all(call.method.lower() in paths[call.url] for call in CALLS)
    body = paths[ACTION_URL]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["discriminator"]["mapping"].keys() == ACTIONS.keys()


def test_the_daemon_serves_it(daemon):
    assert daemon.request("GET", "/openapi.json") == openapi_document()


@pytest.mark.parametrize(("route", "method"), OPERATIONS)
def test_any_request_gets_a_declared_reply(daemon, schema, route, method, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    operation = schema[route][method]

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES * (5 if route == ACTION_URL else 1),
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))
    def check(case):
        # The document declares no 500, so conformance rules one out.
        checks = [status_code_conformance, response_schema_conformance]
        reply = case.call_and_validate(base_url=daemon.url, checks=checks, timeout=120)
        assert reply.json()["ok"] is (reply.status_code == 200)

    check()
