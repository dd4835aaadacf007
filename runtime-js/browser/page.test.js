// Runs the pages of `aipo build --html` in headless Chromium, from `file://`.
//
// It needs `chromium` on the PATH, and the `aipo` command there or named by AIPO.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";

const AIPO = process.env.AIPO ?? "aipo";

/** @param {string} html */
function textOf(html) {
  return html.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&nbsp;", "\u00a0").replaceAll("&amp;", "&");
}

/**
 * On a busy machine Chromium now and then crashes as it starts. A page that crashes it does so every time.
 * @param {string[]} flags
 * @returns {string}
 */
function runChromium(flags, tries = 3) {
  try {
    return execFileSync("chromium", flags, { encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    if (tries === 1) throw error;
    return runChromium(flags, tries - 1);
  }
}

/**
 * What a program's page shows, and what the interpreter prints.
 * @param {import("node:test").TestContext} t
 * @param {string} source
 */
function runBoth(t, source) {
  const folder = mkdtempSync(join(tmpdir(), "aipo-page-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const program = join(folder, "main.aipo");
  writeFileSync(program, source);
  execFileSync(AIPO, ["build", "--html", program]);
  const flags = [
    "--headless",
    // Its sandbox cannot start as root, which is how containers run.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    `--user-data-dir=${join(folder, "profile")}`,
  ];
  const url = pathToFileURL(join(folder, "dist/index.html")).href;
  const dom = runChromium([...flags, "--dump-dom", url]);
  /** @param {string} id */
  const shown = (id) => textOf(new RegExp(`<pre id="${id}">([^<]*)</pre>`).exec(dom)?.[1] ?? "<markup>");
  const page = { stdout: shown("stdout"), stderr: shown("stderr"), status: Number(/data-status="(\d+)"/.exec(dom)?.[1]) };
  return { page, native: spawnSync(AIPO, ["run", "--no-jit", program], { encoding: "utf8" }) };
}

for (const name of ["election", "queueing"]) {
  test(`the async example ${name} prints the same`, (t) => {
    const { page, native } = runBoth(t, readFileSync(new URL(`../../examples/${name}.aipo`, import.meta.url), "utf8"));
    assert.notEqual(native.stdout, "");
    assert.deepEqual(page, { stdout: native.stdout, stderr: "", status: 0 });
  });
}

test("markup in the output stays text", (t) => {
  const { page, native } = runBoth(t, 'io.println("</script><!-- <b>é\\u{2028}</b> &amp;")');
  assert.deepEqual(page, { stdout: native.stdout, stderr: "", status: 0 });
});

test("running out of stack is the call depth fault", (t) => {
  const { page } = runBoth(t, 'fn down(n) { return down(n + 1) + 1 }\nio.println("start")\ndown(0)');
  const stderr = "error: [AIPO_RT_OVERFLOW] runtime fault [AIPO_RT_OVERFLOW]: call depth limit 100000 exceeded\n";
  assert.deepEqual(page, { stdout: "start\n", stderr, status: 1 });
});
