const n = 4000
// Assembles and compiles n page templates with loops, conditions and filters, and renders each for ten users.

let seed = 59;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const SECTIONS = [
  "<h1>Hello, {{ user.name | upper }}!</h1>",
  "<p>{{ user.motto | escape }} ({{ user.city }})</p>",
  "{{ if user.admin }}<a href='/admin'>Manage {{ site }}</a>{{ else }}<a href='/help'>Help</a>{{ end }}",
  "<ul>{{ for post in posts }}<li>{{ post.title | short | escape }}: {{ post.likes }}</li>{{ end }}</ul>",
  "{{ for post in posts }}{{ if post.pinned }}<b>{{ post.title | escape }}</b> by {{ user.name }}{{ end }}{{ end }}",
  "{{ for post in posts }}<p>{{ for tag in post.tags }}<i>{{ tag | upper }}</i> {{ end }}</p>{{ end }}",
  "<footer>{{ site | escape }} has {{ posts | count }} posts for {{ user.name }}</footer>",
];
const WORDS = ["garden", "R&D", "winter", "<new>", "recipe", "travel", "notes", "bicycle", "coffee", "maps"];
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

const FILTERS = {
  escape: (text) => text.replace(/[&<>]/g, (char) => ENTITIES[char]),
  upper: (text) => text.toUpperCase(),
  short: (text) => (text.length > 16 ? `${text.slice(0, 13)}...` : text),
  count: (items) => items.length,
};

const TEXT = 0, VALUE = 1, BRANCH = 2, LOOP = 3;

class Parser {
  constructor(source) {
    this.source = source;
    this.at = 0;
    this.closer = "";
  }

  // Reads nodes up to an `else`, an `end` or the end of the source, and notes which in `closer`.
  block() {
    const nodes = [];
    for (;;) {
      const open = this.source.indexOf("{{", this.at);
      if (open < 0) {
        nodes.push({ kind: TEXT, text: this.source.slice(this.at) });
        this.closer = "";
        return nodes;
      }
      if (open > this.at) nodes.push({ kind: TEXT, text: this.source.slice(this.at, open) });
      const close = this.source.indexOf("}}", open);
      const words = this.source.slice(open + 2, close).trim().split(/\s+/);
      this.at = close + 2;
      if (words[0] === "else" || words[0] === "end") {
        this.closer = words[0];
        return nodes;
      }
      nodes.push(this.tag(words));
    }
  }

  tag(words) {
    switch (words[0]) {
      case "if": {
        const yes = this.block();
        const no = this.closer === "else" ? this.block() : [];
        return { kind: BRANCH, path: words[1].split("."), yes, no };
      }
      case "for": return { kind: LOOP, name: words[1], path: words[3].split("."), body: this.block() };
    }
    const filters = words.slice(1).filter((word) => word !== "|").map((name) => FILTERS[name]);
    return { kind: VALUE, path: words[0].split("."), filters };
  }
}

class Scope {
  constructor(names, outer) {
    this.names = names;
    this.outer = outer;
  }

  lookUp(path) {
    let value = this.names[path[0]];
    if (value === undefined) return this.outer.lookUp(path);
    for (let i = 1; i < path.length; i++) value = value[path[i]];
    return value;
  }
}

function render(nodes, scope, out) {
  for (const node of nodes) {
    switch (node.kind) {
      case TEXT:
        out.push(node.text);
        break;
      case VALUE:
        out.push(String(node.filters.reduce((value, filter) => filter(value), scope.lookUp(node.path))));
        break;
      case BRANCH:
        render(scope.lookUp(node.path) ? node.yes : node.no, scope, out);
        break;
      default:
        for (const item of scope.lookUp(node.path)) {
          const inner = new Scope({}, scope);
          inner.names[node.name] = item;
          render(node.body, inner, out);
        }
    }
  }
}

function sample(items, count) {
  const chosen = [];
  for (let i = 0; i < count; i++) chosen.push(items[roll(items.length)]);
  return chosen;
}

function randomPost() {
  return {
    title: sample(WORDS, 1 + roll(4)).join(" "),
    likes: roll(500),
    pinned: roll(4) === 0,
    tags: sample(WORDS, roll(4)),
  };
}

function randomContext(id) {
  const user = { name: `user${id}`, motto: sample(WORDS, 5).join(" "), city: `Town ${roll(90)}`, admin: roll(5) === 0 };
  return { site: "Q&A corner", user, posts: Array.from({ length: 2 + roll(7) }, randomPost) };
}

const contexts = Array.from({ length: 200 }, (_, id) => randomContext(id));
let pieces = 0, size = 0, checksum = 0;
for (let round = 0; round < n; round++) {
  const template = new Parser(sample(SECTIONS, 4 + roll(5)).join("\n")).block();
  for (const context of sample(contexts, 10)) {
    const out = [];
    render(template, new Scope(context, null), out);
    const page = out.join("");
    pieces += out.length;
    size += page.length;
    const excerpt = page.slice(page.length >> 1, (page.length >> 1) + 8);
    for (let i = 0; i < excerpt.length; i++) checksum = (checksum * 31 + excerpt.charCodeAt(i)) % 1000003;
  }
}
console.log(`${pieces} ${size} ${checksum}`);
