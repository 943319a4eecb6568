import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { Socket } from "../../static/js/socket.js";

let made, events;

class StandIn {
  static OPEN = 1;
  readyState = 0;
  sent = [];
  constructor() {
    made.push(this);
  }
  send(text) {
    this.sent.push(text);
  }
  close() {}
}

beforeEach(() => {
  made = [];
  events = new EventTarget();
  Object.assign(globalThis, {
    WebSocket: StandIn,
    location: { origin: "http://localhost" },
    dispatchEvent: events.dispatchEvent.bind(events),
    addEventListener: events.addEventListener.bind(events),
  });
});

test("a lost connection comes back, and sends only once it is open", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const socket = new Socket("/ws/", { opened: () => socket.send({ hello: 1 }), received() {} });
  made[0].onclose({ code: 1006 });
  socket.send({ early: 1 });
  t.mock.timers.tick(300);
  made[1].readyState = StandIn.OPEN;
  made[1].onopen();
  assert.deepEqual(made.flatMap((each) => each.sent), ['{"hello":1}']);
});

test("after a sign-in has ended it waits for the next", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  new Socket("/ws/", { opened() {}, received() {} });
  made[0].onclose({ code: 4403 });
  t.mock.timers.tick(60_000);
  assert.equal(made.length, 1);
  events.dispatchEvent(new Event("signed-in"));
  assert.equal(made.length, 2);
});
