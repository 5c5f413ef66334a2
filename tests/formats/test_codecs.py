"""Prefabs and assets as documents: what is read is written back, byte for byte."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editor_backend.formats.codecs import (
    OriginalFormatting,
    document_of,
    read_file,
    reopen_file,
    reread_file,
)
from editor_backend.scene.model import Patch
from tests.scene.lamps import NEW, OLD, lamp, node
from tests.scene.strategies import SPELLINGS, edited, hand_formatted, run
from tests.support import as_text, cube, scene, set_trait

spellings = st.sampled_from([*SPELLINGS.values(), hand_formatted])
versions = st.sampled_from([OLD, NEW])


def named(content, name):
    return next(entity for entity in content.ordered() if entity.name == name)


@pytest.mark.parametrize("version", [OLD, NEW])
def test_a_prefab_reads_as_entities_that_name_each_other_by_guid(version):
    content = read_file("prefab", as_text(lamp(version)), "test").scene()
    head = named(content, "Head")
    assert (head.id, content.parent_of(head).name) == (3, "Pole")
    assert named(content, "Lamp").data["traits"]["Switch"] == {"target": head.guid}
    assert (head.guid == node(3)) is (version == NEW)
    assert document_of("prefab", content) == lamp(version)


@given(versions, spellings, st.sampled_from(["Lamp", "Head", "Bolt"]), st.booleans())
def test_an_edit_of_a_prefab_touches_one_row_and_undo_gives_the_bytes_back(
    version, spell, name, sparse
):
    document = lamp(version)
    if sparse:
        del document["rootLocalId"], document["entities"][0]["traits"]["EntityAttributes"]["guid"]
    text = spell(document)
    file = read_file("prefab", text, "test")
    content = file.scene()
    patch, inverse = run(content, [set_trait(name, z=4)])
    saved = file.patched(patch, inverse)
    rows = zip(json.loads(text)["entities"], json.loads(saved.text())["entities"], strict=True)
    assert [new["name"] for old, new in rows if old != new] == [name]

    formatting = msgspec.msgpack.decode(
        msgspec.msgpack.encode(saved.formatting), type=OriginalFormatting
    )
    keys, ranks = [e.key for e in saved], [e.rank for e in saved]
    reopened = reopen_file("prefab", saved.text(), "test", keys, ranks, formatting)
    assert reopened.patched(inverse, patch).text() == text


def test_moving_a_row_rewrites_the_references_to_it():
    file = read_file("prefab", as_text(lamp(NEW)), "test")
    move = {"op": "reparentEntity", "entity": "Head", "parent": "Sign"}
    rows = json.loads(file.patched(*run(file.scene(), [move])).text())["entities"]
    assert rows[0]["traits"]["Switch"] == {"target": "@member:2.4.3"}
    assert rows[2]["traits"]["EntityAttributes"]["parentId"] == 4


def test_rows_keep_their_keys_when_a_prefab_is_read_again():
    file, later = read_file("prefab", as_text(lamp(OLD)), "test"), lamp(OLD)
    later["entities"].reverse()
    later["entities"][1]["traits"]["EntityAttributes"]["name"] = "Screw"
    again, _ = reread_file(as_text(later), "test", file)
    assert {e.id: e.key for e in again} == {e.id: e.key for e in file}


@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.integers(0, 2)), max_size=5))
def test_undo_gives_an_asset_its_bytes_back(versions):
    files = [read_file("material", b'\xef\xbb\xbf{ "b" : 1.50,\r\n\t"a":[ 1 ] }', "test")]
    for data in versions:
        files.append(files[-1].patched(Patch(header=data), Patch()))
        assert json.loads(files[-1].text()) == data == document_of("material", files[-1].scene())
    now = files[-1]
    assert now.patched(Patch(header=files[0].header), Patch()).text() == files[0].text()


@pytest.mark.parametrize("spelling", ["clean", "minified"])
def test_half_a_surrogate_pair_is_read_and_kept(spelling):
    def text(x):
        document = scene(cube("A", x=x), cube("B"), title="HALF")
        document["entities"][0]["traits"]["Note"] = {"HALF": "😀 HALF \\ud83d"}
        return SPELLINGS[spelling](document).replace(b"HALF", b"\\ud83d")

    assert edited(text(1), [set_trait("A", x=2)]) == text(2)
