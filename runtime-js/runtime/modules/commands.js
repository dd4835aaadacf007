// The primitives of the module `sh`.

import { flush } from "../core/host.js";
import { List, listItems } from "../core/lists.js";
import { text } from "../core/strings.js";
import { Failure } from "../core/values.js";
import { nodeModule } from "./grants.js";
import { INPUT_TOO_LONG, MAX_INPUT_BYTES } from "./limits.js";
import { currentDirectory, fromCurrentDirectory, workingDirectory } from "./paths.js";
import { systemFailure } from "./system-errors.js";

/** Node refuses an empty name itself, where the system finds no such file. */
const NO_SUCH_FILE = { errno: -2 };

/**
 * @param {string} command
 * @param {List} words
 */
export function $run_command(command, words) {
  if (command === "") return systemFailure(NO_SUCH_FILE);
  flush();
  const outcome = nodeModule("child_process").spawnSync(command, listItems(words), {
    cwd: workingDirectory.path ?? undefined,
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: MAX_INPUT_BYTES,
    killSignal: "SIGKILL",
  });
  if (outcome.error?.code === "ENOBUFS") return new Failure(`its output is ${INPUT_TOO_LONG}`);
  if (outcome.error) return systemFailure(outcome.error);
  return new List([outcome.status ?? -1, text(outcome.stdout), text(outcome.stderr)]);
}

/** @param {string} name */
export function $change_directory(name) {
  if (name === "") return systemFailure(NO_SUCH_FILE);
  const fs = nodeModule("fs");
  try {
    // The dot makes the system check that it is a directory, and may be entered.
    const inside = `${fromCurrentDirectory(name)}/.`;
    fs.statSync(inside);
    workingDirectory.path = fs.realpathSync.native(inside);
    return null;
  } catch (error) {
    return systemFailure(error);
  }
}

export function $working_directory() {
  try {
    return text(nodeModule("fs").realpathSync.native(currentDirectory()));
  } catch (error) {
    return systemFailure(error);
  }
}

/** @param {string} command */
export function $find_command(command) {
  for (const entry of nodeModule("process").env.PATH?.split(nodeModule("path").delimiter) ?? []) {
    const path = entry === "" || entry.endsWith("/") ? entry + command : `${entry}/${command}`;
    try {
      if (nodeModule("fs").statSync(fromCurrentDirectory(path)).isFile()) return text(path);
    } catch {
      // Whatever keeps an entry from being searched, the command is not there.
    }
  }
  return null;
}
