// Starts the program of the page that `aipo build --html` writes.

import { execute } from "../core/execute.js";
import { reportText } from "./report.js";

/** @import { Host } from "../core/host.js" */

/**
 * Shows the output as text, and leaves the exit status in the body's `data-status`.
 * @param {() => void} program
 * @param {Partial<Host>} settings
 */
export function launchInPage(program, settings) {
  const [stdout, stderr] = ["stdout", "stderr"].map((id) => {
    const element = document.getElementById(id);
    return (/** @type {string} */ output) => element?.append(output);
  });
  const ending = execute(program, { ...settings, stdout, stderr }, document.URL);
  stderr(reportText(ending, () => null));
  document.body.dataset.status = `${ending.status}`;
}
