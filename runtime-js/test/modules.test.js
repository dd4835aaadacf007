// What the host modules do without Node. The language tests cover the rest of `runtime/modules/`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { host } from "../runtime/core/host.js";
import { $require } from "../runtime/modules/grants.js";
import { $read_line } from "../runtime/modules/input.js";

test("a browser has the clocks, but no capability that needs Node", () => {
  host.grants = { wall_clock: true, monotonic_clock: true, env: true, run: true, read: ["/"], write: ["/"] };
  assert.equal($require("time.now", "clock.wall"), null);
  const denied = { code: "CAPABILITY_DENIED", notes: ["it needs Node, and a browser cannot grant it"] };
  for (const capability of ["env.read", "process.spawn", "filesystem.read", "filesystem.write"]) {
    assert.throws(() => $require("an operation", capability), denied);
  }
});

test("a browser has no standard input", () => {
  assert.throws($read_line, { code: "CAPABILITY_DENIED", text: "standard input needs Node; a browser has none" });
});
