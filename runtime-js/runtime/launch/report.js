// Words the faults and warnings of a program that runs without `aipo` beside it.

/** @import { Ending, Problem } from "../core/execute.js" */

/** @typedef {(place: number[]) => string | null} Locate Gives `file:line:column` in the Aipo source. */

/** How many callers a report lists. */
const CALLERS_SHOWN = 10;

/**
 * @param {string} heading
 * @param {Problem} problem
 * @param {Locate} locate
 */
function problemText(heading, problem, locate) {
  /** @param {number[][]} frames */
  const located = (frames) => frames.flatMap((frame) => locate(frame) ?? []);
  const [place, ...callers] = located(problem.made === null ? problem.frames : [problem.made]);
  const notes = problem.notes.map(({ text, frames }) => [text, ...located(frames).slice(0, 1)].join(", at "));
  notes.push(...callers.slice(0, CALLERS_SHOWN).map((caller) => `called from ${caller}`));
  const lines = [`${place ? `${place}: ` : ""}${heading}${problem.text}`, ...notes.map((note) => `  = note: ${note}`)];
  return `${lines.join("\n")}\n`;
}

/**
 * @param {Ending} ending
 * @param {Locate} locate
 */
export function reportText({ fault, warnings }, locate) {
  const texts = warnings.map((warning) => problemText(`warning: [AIPO_RT_${warning.code}] `, warning, locate));
  if (fault !== null) {
    const [code, kind] = [`AIPO_RT_${fault.code}`, fault.code === "FAILURE_UNCAUGHT" ? "failure" : "fault"];
    texts.push(problemText(`error: [${code}] runtime ${kind} [${code}]: `, fault, locate));
  }
  return texts.join("");
}
