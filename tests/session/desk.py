"""A session in this process, and short ways to edit it."""

from itertools import count

from editor_backend.errors import Refusal
from editor_backend.formats.codecs import read_file
from editor_backend.scene.schema.traits import STRUCTURE_TRAITS
from editor_backend.session.picking import Change, pick
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Session
from editor_backend.session.steps import Origin
from editor_backend.session.wipes import WipePolicy
from tests.scene.strategies import guids, run
from tests.support import as_text, house

WIPES = WipePolicy(STRUCTURE_TRAITS)


class Desk:
    def __init__(self, text=None, session=None):
        self.session = session or Session(WIPES)
        file = read_file("scene", text or as_text(house()), "test")
        self.document = self.session.new_document("/main.scene.json", file)
        self.session.activate(self.document)
        self.new_guid, self._names = guids(), count()

    def _patch(self, scene, ops):
        try:
            return run(scene.layered(), list(ops), self.new_guid)[0]
        except Refusal:
            return None

    def commit(self, patch, gesture=None):
        origin = Origin.now("Edit", "agent", gesture=gesture)
        return self.session.commit({self.document: patch}, origin, "!edit", {})

    def edit(self, *ops, gesture=None):
        """Returns the entry, unless the ops were refused or changed nothing."""
        if patch := self._patch(self.document.scene, ops):
            self.commit(patch, gesture)
            return self.document.history.undo[-1]
        return None

    def step(self, redo=False):
        if self.document.history.stack(redo):
            patches = {self.document: self.document.next_step(redo)}
            self.session.step(patches, redo, Origin.now("Step", "agent"))

    def save(self):
        self.document.mark_saved(self.document.rendered())

    def propose(self, *batches):
        name, origin = f"p{next(self._names)}", Origin.now("Propose", "agent")
        proposal = Proposal(self.session.tick(), name, None, origin, self.document)
        self.session.proposals[proposal.id] = proposal
        for ops in batches:
            self.edit_in(proposal, *ops)
        return proposal

    def edit_in(self, proposal, *ops):
        if patch := self._patch(proposal.scene_of(self.document), ops):
            origin = Origin.now("Edit", "agent")
            proposal.edit(self.session.tick(), {self.document: patch}, origin, "")

    def accept(self, proposal, keys=None, **policy):
        picked = pick(self.document.scene, proposal.overlay(self.document).change, keys, **policy)
        self.commit(picked.patch)
        proposal.drop_accepted(self.session.tick(), {self.document: picked.keys})
        return picked.conflicts

    def revert(self, entry, keys=None, **policy):
        before, after = self.document.sides(entry)
        picked = pick(self.document.scene, Change(after, before), keys, **policy)
        self.commit(picked.patch)
        return picked.conflicts

    def text(self):
        return self.document.rendered().text()

    def traits(self, name, scene=None):
        scene = scene or self.document.scene
        (key,) = scene.by_name[name]
        return scene.entities[key].data["traits"]
