const n = 13000
// Commits n revisions of some files as line diffs, keeps who wrote each line, and replays the history.

let seed = 97;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const AUTHORS = ["ada", "bo", "cy", "di"];
const NAMES = ["total", "count", "index", "buffer", "result", "limit", "item", "name"];

const pick = (items) => items[roll(items.length)];

function randomLine() {
  switch (roll(6)) {
    case 0: return "}";
    case 1: return "";
    case 2: return `if ${pick(NAMES)} > ${roll(50)} {`;
  }
  return `    ${pick(NAMES)} = ${pick(NAMES)} + ${roll(100)}`;
}

function revise(original) {
  const lines = original.slice();
  for (let changes = 1 + roll(4); changes > 0; changes--) {
    const at = roll(lines.length - 4);
    lines.splice(at, roll(lines.length > 80 ? 5 : 3));
    for (let added = roll(4); added > 0; added--) lines.splice(at, 0, randomLine());
  }
  return lines;
}

const KEEP = 0, DELETE = 1, INSERT = 2;

// Row i, column j holds the length of the longest common subsequence of old from i and fresh from j.
function commonLengths(old, fresh) {
  const table = [];
  for (let i = 0; i <= old.length; i++) table.push(new Array(fresh.length + 1).fill(0));
  for (let i = old.length - 1; i >= 0; i--) {
    const row = table[i], below = table[i + 1];
    for (let j = fresh.length - 1; j >= 0; j--) {
      row[j] = old[i] === fresh[j] ? below[j + 1] + 1 : Math.max(below[j], row[j + 1]);
    }
  }
  return table;
}

function diff(before, after) {
  const shorter = Math.min(before.length, after.length);
  let head = 0, tail = 0;
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  const old = before.slice(head, before.length - tail);
  const fresh = after.slice(head, after.length - tail);
  const table = commonLengths(old, fresh);
  const edits = [];
  let kept = head, i = 0, j = 0;
  while (i < old.length || j < fresh.length) {
    if (i < old.length && j < fresh.length && old[i] === fresh[j]) {
      kept++;
      i++;
      j++;
      continue;
    }
    if (kept > 0) edits.push({ kind: KEEP, count: kept });
    kept = 0;
    if (j === fresh.length || (i < old.length && table[i + 1][j] >= table[i][j + 1])) {
      edits.push({ kind: DELETE, line: old[i++] });
    } else {
      edits.push({ kind: INSERT, line: fresh[j++] });
    }
  }
  edits.push({ kind: KEEP, count: kept + tail });
  return edits;
}

// Applies the edits to an array with an item for each line. `make` gives the item for a new line.
function apply(items, edits, make) {
  const result = [];
  let at = 0;
  for (const edit of edits) {
    switch (edit.kind) {
      case KEEP:
        for (let i = 0; i < edit.count; i++) result.push(items[at++]);
        break;
      case DELETE:
        at++;
        break;
      default:
        result.push(make(edit.line));
    }
  }
  return result;
}

function show(edit) {
  if (edit.kind === KEEP) return `@@ ${edit.count} @@`;
  return (edit.kind === DELETE ? "-" : "+") + edit.line;
}

class SourceFile {
  constructor() {
    this.lines = [];
    this.blame = [];
    this.history = [];
  }

  // Gives the text of the patch.
  commit(author, lines) {
    const edits = diff(this.lines, lines);
    this.history.push(edits);
    this.blame = apply(this.blame, edits, () => author);
    this.lines = lines;
    return edits.map(show).join("\n");
  }

  replay() {
    return this.history.reduce((lines, edits) => apply(lines, edits, (line) => line), []);
  }
}

const sameLines = (a, b) => a.length === b.length && a.every((line, i) => line === b[i]);

const files = [];
for (let i = 0; i < 12; i++) {
  const file = new SourceFile();
  file.commit("ada", Array.from({ length: 80 }, randomLine));
  files.push(file);
}
let patchSize = 0;
for (let revision = 0; revision < n; revision++) {
  const file = pick(files);
  patchSize += file.commit(pick(AUTHORS), revise(file.lines)).length;
}
const owned = new Map();
for (const file of files) {
  for (const author of file.blame) owned.set(author, (owned.get(author) ?? 0) + 1);
}
const intact = files.filter((file) => sameLines(file.replay(), file.lines)).length;
const shares = AUTHORS.map((author) => `${author} ${owned.get(author) ?? 0}`).join(" ");
console.log(`${patchSize} ${intact} ${shares}`);
