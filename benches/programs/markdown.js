const n = 300
// Converts a generated Markdown document of 400 blocks to HTML, with a table of contents, n times.

let seed = 17;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const WORDS = "the a task clock value list runs waits fails every quickly when x<y R&D Result of and".split(" ");

function phrase(count) {
  return Array.from({ length: count }, () => WORDS[roll(WORDS.length)]).join(" ");
}

function sentence() {
  const parts = [];
  for (let left = 2 + roll(4); left > 0; left--) {
    const words = phrase(1 + roll(4));
    switch (roll(9)) {
      case 0: parts.push(`*${words}*`); break;
      case 1: parts.push(`\`${words}\``); break;
      case 2: parts.push(`[${words}](page${roll(50)}.html)`); break;
      case 3: parts.push(`_${words} *now*_`); break;
      default: parts.push(words);
    }
  }
  return parts.join(" ") + ".";
}

function generate() {
  const lines = [];
  for (let block = 0; block < 400; block++) {
    const kind = roll(8);
    if (kind === 0) {
      lines.push(`${"#".repeat(1 + roll(3))} ${phrase(2)}`);
    } else {
      const prefix = ["- ", "> ", "    ", "", "", "", ""][kind - 1];
      for (let left = 1 + roll(4); left > 0; left--) lines.push(prefix + sentence());
    }
    lines.push("");
  }
  return lines.join("\n");
}

const HEADING = 0, PARAGRAPH = 1, BULLETS = 2, CODE = 3, QUOTE = 4;

class Reader {
  constructor(lines) {
    this.lines = lines;
    this.at = 0;
  }

  // Takes the lines up to the next blank one, without their first `indent` characters.
  run(indent) {
    const taken = [];
    while (this.at < this.lines.length && this.lines[this.at] !== "") taken.push(this.lines[this.at++].slice(indent));
    return taken;
  }
}

function parse(lines) {
  const reader = new Reader(lines);
  const blocks = [];
  while (reader.at < lines.length) {
    const line = lines[reader.at];
    if (line === "") {
      reader.at += 1;
    } else if (line.startsWith("#")) {
      const level = line.indexOf(" ");
      blocks.push({ kind: HEADING, level, text: line.slice(level + 1) });
      reader.at += 1;
    } else if (line.startsWith("- ")) {
      blocks.push({ kind: BULLETS, lines: reader.run(2) });
    } else if (line.startsWith("> ")) {
      blocks.push({ kind: QUOTE, blocks: parse(reader.run(2)) });
    } else if (line.startsWith("    ")) {
      blocks.push({ kind: CODE, lines: reader.run(4) });
    } else {
      blocks.push({ kind: PARAGRAPH, text: reader.run(0).join(" ") });
    }
  }
  return blocks;
}

function escaped(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

function inline(text) {
  let html = "", plain = 0, at = 0;
  while (at < text.length) {
    const c = text[at];
    if (c !== "*" && c !== "_" && c !== "`" && c !== "[") {
      at += 1;
      continue;
    }
    html += escaped(text.slice(plain, at));
    let close = text.indexOf(c === "[" ? "]" : c, at + 1);
    const inside = text.slice(at + 1, close);
    switch (c) {
      case "*": html += `<em>${inline(inside)}</em>`; break;
      case "_": html += `<strong>${inline(inside)}</strong>`; break;
      case "`": html += `<code>${escaped(inside)}</code>`; break;
      default: {
        const start = close + 2;
        close = text.indexOf(")", start);
        html += `<a href="${text.slice(start, close)}">${inline(inside)}</a>`;
      }
    }
    plain = at = close + 1;
  }
  return html + escaped(text.slice(plain));
}

class Page {
  constructor() {
    this.body = [];
    this.contents = [];
    this.anchors = new Map();
  }

  anchor(title) {
    const slug = escaped(title).toLowerCase().replaceAll(" ", "-");
    const uses = (this.anchors.get(slug) ?? 0) + 1;
    this.anchors.set(slug, uses);
    return uses === 1 ? slug : `${slug}-${uses}`;
  }

  render(blocks) {
    for (const block of blocks) {
      switch (block.kind) {
        case HEADING: {
          const { level, text } = block;
          const anchor = this.anchor(text);
          this.contents.push(`<a href="#${anchor}">${escaped(text)}</a>`);
          this.body.push(`<h${level} id="${anchor}">${inline(text)}</h${level}>`);
          break;
        }
        case PARAGRAPH:
          this.body.push(`<p>${inline(block.text)}</p>`);
          break;
        case BULLETS:
          this.body.push("<ul>" + block.lines.map((item) => `<li>${inline(item)}</li>`).join("") + "</ul>");
          break;
        case CODE:
          this.body.push("<pre>" + escaped(block.lines.join("\n")) + "</pre>");
          break;
        case QUOTE:
          this.body.push("<blockquote>");
          this.render(block.blocks);
          this.body.push("</blockquote>");
      }
    }
  }
}

const documents = Array.from({ length: 5 }, generate);
let size = 0, links = 0;
for (let round = 0; round < n; round++) {
  const page = new Page();
  page.render(parse(documents[round % 5].split("\n")));
  const html = page.contents.concat(page.body).join("\n");
  size += html.length;
  links += html.split("<a ").length - 1;
}
console.log(`${size} ${links}`);
