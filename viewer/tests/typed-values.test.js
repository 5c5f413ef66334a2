import assert from "node:assert/strict";
import { test } from "node:test";
import { Fault, parseColor, parseJson, parseNumber, quantity } from "../src/ui/fields/parse";
import { assertNear } from "./support";

const [METRES, RADIANS] = [
  { type: "number", unit: "m" },
  { type: "number", unit: "rad" },
];

test("a number is read as people write it", () => {
  const texts = {
    " 1.5 ": 1.5,
    "1,5": 1.5,
    "0,125": 0.125,
    "−2": -2,
    "1 000": 1000,
    "1,234.5": 1234.5,
    "1.234,5": 1234.5,
    "1e3": 1000,
    "35 CM": 0.35,
    "6'": 1.8288,
  };
  for (const [text, metres] of Object.entries(texts)) {
    assert.equal(parseNumber(text, METRES), metres, text);
  }
  assert.equal(parseNumber("50%", { type: "number" }), 0.5);
});

test("an angle is typed and shown in degrees, and stored in radians", () => {
  const stored = ["90", "90°", "1.5707963 rad"].map((text) => parseNumber(text, RADIANS));
  assertNear(stored, Array(3).fill(Math.PI / 2));
  assert.equal(quantity(Math.PI / 2, RADIANS), "90°");
});

test("1,500 is not guessed at", () => {
  assert.deepEqual(parseNumber("1,500 cm", METRES).readings, ["1500cm", "1.5cm"]);
});

test("what is no number of this field is a fault", () => {
  for (const text of ["", "abc", "1.2.3", "NaN", "1e999", "3 kg", "3 constructor", "90°"]) {
    assert.ok(parseNumber(text, METRES) instanceof Fault, text);
  }
});

test("limits are held, and named in the field's unit", () => {
  const fault = (text, schema) => parseNumber(text, schema).message;
  assert.equal(fault("0", { ...METRES, above: 0 }), "It must be more than 0 m.");
  assert.equal(fault("-1", { ...METRES, min: 0 }), "It must be at least 0 m.");
  assert.equal(fault("200", { ...RADIANS, max: Math.PI }), "It must be at most 180°.");
  assert.equal(fault("2.5", { type: "integer" }), "It must be a whole number.");
  assert.equal(parseNumber("0", { ...METRES, min: 0 }), 0);
});

test("a colour is read in any common spelling", () => {
  for (const text of ["#ff8800", "F80", "0xff8800", "rgb(255, 136, 0)", "255,136,0"]) {
    assert.equal(parseColor(text), 0xff8800, text);
  }
  assert.equal(parseColor("Dark Red"), 0x8b0000);
  for (const text of ["#ff88", "256,0,0", "constructor"]) {
    assert.ok(parseColor(text) instanceof Fault, text);
  }
});

test("broken JSON is a fault, and null is a value", () => {
  assert.ok(parseJson("{") instanceof Fault);
  assert.equal(parseJson("null"), null);
});
