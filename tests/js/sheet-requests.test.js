import assert from "node:assert/strict";
import { test } from "node:test";
import { LatestOnly } from "../../static/js/sheets/requests.js";

function watched(context) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const [asked, shown] = [[], []];
  const fetch = (url) => new Promise((resolve, reject) => asked.push({ url, resolve, reject }));
  const pass = async (milliseconds) => {
    context.mock.timers.tick(milliseconds);
    await new Promise(setImmediate);
  };
  return { asked, shown, pass, requests: new LatestOnly(fetch, (answer, error) => shown.push(answer ?? error.message)) };
}

test("a run of edits makes one request", async (context) => {
  const { asked, pass, requests } = watched(context);
  requests.want("first", 400);
  await pass(300);
  requests.want("second", 400);
  await pass(300);
  assert.equal(asked.length, 0);
  requests.hurry();
  await pass(1);
  assert.deepEqual(asked.map(({ url }) => url), ["second"]);
});

test("a slow answer to an old wish is never shown, even from the same address", async (context) => {
  const { asked, shown, pass, requests } = watched(context);
  requests.want("take");
  await pass(1);
  requests.want("take");
  await pass(1);
  assert.equal(asked.length, 1);
  asked[0].resolve("before the edit");
  await pass(1);
  asked[1].reject(new Error("refused"));
  await pass(1);
  assert.deepEqual(shown, ["refused"]);
});
