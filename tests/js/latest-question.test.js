import assert from "node:assert/strict";
import { test } from "node:test";
import { LatestQuestion } from "../../static/js/harmony/latest.js";

function waiting() {
  const pending = [];
  const heard = [];
  const question = new LatestQuestion(() => new Promise((resolve, reject) => pending.push({ resolve, reject })));
  const ask = (url) => question.ask(url, (answer) => heard.push(answer), (error) => heard.push(error.message));
  return { pending, heard, ask };
}

test("a slow answer to an earlier question is dropped", async () => {
  const { pending, heard, ask } = waiting();
  const asked = [ask("first"), ask("second")];
  pending[1].resolve("new");
  pending[0].resolve("old");
  await Promise.all(asked);
  assert.deepEqual(heard, ["new"]);
});

test("the same question is asked once, and again after it has failed", async () => {
  const { pending, heard, ask } = waiting();
  const asked = [ask("same"), ask("same")];
  pending[0].reject(new Error("offline"));
  await Promise.all(asked);
  ask("same");
  assert.deepEqual([pending.length, heard], [2, ["offline"]]);
});

test("the failure of an earlier question does not lose the latest", async () => {
  const { pending, heard, ask } = waiting();
  const asked = [ask("first"), ask("second")];
  pending[0].reject(new Error("offline"));
  await asked[0];
  pending[1].resolve("new");
  await asked[1];
  assert.deepEqual(heard, ["new"]);
});
