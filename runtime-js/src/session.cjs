// Runs one program for each line of standard input, and answers each with a line. See `session.rs`.

const fs = require("node:fs");
const vm = require("node:vm");

function* requests() {
  const chunk = Buffer.alloc(1 << 16);
  let pieces = [];
  // The next request is sent only after the answer, so a line break ends a chunk.
  for (let count; (count = fs.readSync(0, chunk)) > 0; ) {
    pieces.push(Buffer.from(chunk.subarray(0, count)));
    if (chunk[count - 1] !== 10) continue;
    yield JSON.parse(Buffer.concat(pieces).toString());
    pieces = [];
  }
}

/** Standard input carries the requests, so a script must find it empty. */
const fsWithoutInput = Object.create(fs, { readSync: { value: () => 0 } });

function answer(request) {
  let stdout = "";
  const outside = {
    stdout: (text) => (stdout += text),
    require: (name) => (name === "node:fs" ? fsWithoutInput : require(name)),
  };
  try {
    const runtime = vm.runInThisContext(request.runtime, { filename: "aipo-runtime.js" });
    const program = vm.runInThisContext(request.program, { filename: "app.js" })(runtime);
    globalThis.run = () => runtime.execute(program, outside, "app.js");
    const ending = vm.runInThisContext("run()", { timeout: request.milliseconds });
    return { Ran: { stdout, ending } };
  } catch (error) {
    return error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? "TimedOut" : { Crashed: `${error.stack}` };
  }
}

/** Node makes the pipe non-blocking, so a long answer has to wait for its reader. */
function send(line) {
  for (let unsent = Buffer.from(line); unsent.length > 0; ) {
    try {
      unsent = unsent.subarray(fs.writeSync(1, unsent));
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

for (const request of requests()) send(`${JSON.stringify(answer(request))}\n`);
