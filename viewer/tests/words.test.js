import assert from "node:assert/strict";
import { test } from "node:test";
import { explain, worded } from "../src/live/messages";
import { faultOfName, folderForNew, nameOfFile, withSuffix } from "../src/live/names";
import { pathParts, ranked, rankOf, sentenceCase } from "../src/live/words";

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

test("a message with a code is said anew, and no other sentence is lost", () => {
  const text =
    "the window, 1 m wide at 9, leaves the wall 'W' (g-w). It fits with at from 2.85 to 5.2396";
  const data = {
    kind: "window",
    width: 1,
    what: "leaves the wall 'W' (g-w)",
    free: [[2.85, 5.2396]],
  };
  const error = `Op 1 (setTrait): '$& pane' (id 7): ${text}. Pass force to go on.`;
  const reply = worded({ error, messages: [{ code: "opening_misfit", text, data }] });
  assert.equal(
    explain({ code: "invalid_op", message: reply.error, reply }).detail,
    "'$& pane': the window, 1 m wide, leaves the wall 'W'. " +
      "Its middle can be 2.85 m to 5.24 m from the wall's start. Pass force to go on.",
  );
  const unknown = {
    warnings: ["Keep it."],
    messages: [{ code: "constructor", text: "Keep it.", data: {} }],
  };
  assert.deepEqual(worded(unknown), unknown);
});

test("a warning's code doesn't bring an error's text for programs to a person", () => {
  const reply = worded({
    error: "/a.scene.json has unsaved edits. Use save-all first, or pass discardUnsaved.",
    warnings: ["No log."],
    messages: [{ code: "no_recovery_log", text: "No log.", data: { cause: "disk full" } }],
  });
  const { detail } = explain({ code: "unsaved_changes", message: reply.error, reply });
  assert.equal(detail, "Save it first.");
});

test("a whole name is found before a part of one", () => {
  const names = ["Bigsofa", "Sofa Window", "Table", "Red sofa", "Sofa"];
  assert.deepEqual(
    ranked(names, (name) => rankOf(name, "sofa")),
    ["Sofa", "Sofa Window", "Red sofa", "Bigsofa"],
  );
});

test("a new file goes with the project's own, and never among a model's", () => {
  const folder = (...paths) => {
    const all = paths.map((path) => ({ path, type: path.endsWith(".glb") ? "model" : "prefab" }));
    return folderForNew("prefab", "prefabs/", all);
  };
  const imported = ["/models/sofa.glb", "/models/sofa.prefab.json"];
  assert.equal(folder(...imported), "prefabs/");
  assert.equal(folder(...imported.map((it) => `/assets${it}`)), "assets/prefabs/");
  assert.equal(folder(...imported, "/props/a.prefab.json"), "props/");
  assert.equal(folder("/a/a.prefab.json", "/b/prefabs/b.prefab.json"), "b/prefabs/");
  assert.deepEqual(["/items/sofa/model.glb", "/models/model.glb", "/scene.gltf"].map(nameOfFile), [
    "sofa",
    "model",
    "scene",
  ]);
});

test("a refusal that changed something is not called a plain failure", () => {
  const title = (mutationApplied) =>
    explain({ code: "new", message: "", reply: { mutationApplied } }).title;
  assert.deepEqual([title(true), title(false)], ["That only partly worked", "That didn't work"]);
});

test("labels and the parts of a path", () => {
  assert.deepEqual(["castShadow", "shape.type", "aoMap"].map(sentenceCase), [
    "Cast shadow",
    "Shape type",
    "AO map",
  ]);
  assert.deepEqual(pathParts("/props/oak.mat.json"), {
    folder: "props/",
    stem: "oak",
    suffix: ".mat.json",
  });
  assert.deepEqual(pathParts("/v1.2.glb"), { folder: "", stem: "v1.2", suffix: ".glb" });
});
