import assert from "node:assert/strict";
import { test } from "node:test";
import { faultOfName, withSuffix } from "../src/live/names";
import { explain, firstOf, forPeople, pathParts, sentenceCase } from "../src/live/words";

const SCENE = ".scene.json";

test("a typed name gets its suffix once", () => {
  for (const name of ["attic", "attic.json", "/attic.scene", "attic.SCENE.json"]) {
    assert.equal(withSuffix(name, SCENE), "attic.scene.json", name);
  }
  assert.equal(withSuffix("屋根\\v1.2", SCENE), "屋根/v1.2.scene.json");
});

test("a name that can't be a file says why", () => {
  const faults = {
    "../up": /out of the project/,
    "rooms/": /Give it a name/,
    ".secret": /hidden/,
    "what?": /can't hold \?/,
    "a/CON": /Windows/,
    "oak.mat.json": /another kind/,
  };
  for (const [name, fault] of Object.entries(faults)) assert.match(faultOfName(name, SCENE), fault);
  assert.equal(faultOfName("rooms/Küche 2", SCENE), null);
});

test("people are spared GUIDs and advice for programs", () => {
  const message =
    "Op 0 (setTrait): 'Sun' (guid 123e4567-e89b-12d3-a456-426614174000) is locked. " +
    "Pass force to go on. Use save-all first. See save-all.scene.json.";
  assert.equal(forPeople(message), "'Sun' is locked. See save-all.scene.json.");
});

test("a refusal that changed something is not called a plain failure", () => {
  const title = (mutationApplied) =>
    explain({ code: "new", message: "", reply: { mutationApplied } }).title;
  assert.deepEqual([title(true), title(false)], ["That only partly worked", "That didn't work"]);
});

test("labels, short lists and the parts of a path", () => {
  assert.deepEqual(["castShadow", "shape.type", "aoMap"].map(sentenceCase), [
    "Cast shadow",
    "Shape type",
    "AO map",
  ]);
  assert.equal(firstOf([..."abcde"]), "a\nb\nc\nand 2 more");
  assert.deepEqual(pathParts("/props/oak.mat.json"), {
    folder: "props/",
    stem: "oak",
    suffix: ".mat.json",
  });
  assert.deepEqual(pathParts("/v1.2.glb"), { folder: "", stem: "v1.2", suffix: ".glb" });
});
