import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { keysAfter, type Schema } from "../src/schema";

const schema = JSON.parse(fs.readFileSync("../../reqlens.schema.json", "utf8")) as Schema;
const key = (name: string, ...lines: string[]) => keysAfter(schema, lines).find((found) => found.name === name);

test("a config's keys and values come from the table that they are in", () => {
  assert.equal(key("needs")?.isTable, true);
  assert.equal(key("json"), undefined);
  assert.match(key("json", "[tags]", "[needs] # built")?.description ?? "", /needs\.json/);
  assert.deepEqual(key("inherit", "[tags]")?.values, ["true", "false"]);
  assert.ok(key("uncited-file", "[rules]")?.values.includes('"off"'));
  assert.ok(key("format", "[draft]")?.values.includes('"myst"'));
  assert.deepEqual(keysAfter(schema, ["[no.such]"]), []);
});
