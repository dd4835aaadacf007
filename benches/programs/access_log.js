const n = 70
// Parses n batches of web server log lines, rejects the damaged ones, and reports on routes and sessions.

let seed = 53;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const PAGES = ["/", "/about", "/cart", "/search", "/products/ID", "/products/ID/reviews", "/users/ID/orders"];
const TERMS = ["red+shoes", "Tea", "desk+lamp", "USB+cable", "rain+coat", "tea", "Desk+Lamp"];
const AGENTS = [
  "Mozilla/5.0 (X11; Linux) Firefox/128", "Mozilla/5.0 (iPhone) Mobile Safari", "ExampleBot/2.1", "curl/8.5",
];
const STATUSES = [200, 200, 200, 200, 200, 200, 304, 302, 404, 500];

const pick = (items) => items[roll(items.length)];
const twoDigits = (value) => String(value).padStart(2, "0");
const isDigit = (code) => code >= 48 && code <= 57;

function writeLine(time) {
  const client = `10.0.${roll(4)}.${roll(60)}`;
  const clock = `${twoDigits((time / 3600) | 0)}:${twoDigits(((time / 60) | 0) % 60)}:${twoDigits(time % 60)}`;
  const method = roll(8) === 0 ? "POST" : "GET";
  let target = pick(PAGES).replace("ID", String(roll(5000)));
  if (target === "/search") target += `?q=${pick(TERMS)}&page=${1 + roll(3)}`;
  const line = `${client} [${clock}] "${method} ${target}" ${pick(STATUSES)} ${roll(9000)} "${pick(AGENTS)}"`;
  return roll(40) === 0 ? line.slice(0, roll(line.length)) : line;
}

// `failed` is set where the text does not fit.
class Scanner {
  constructor(text) {
    this.text = text;
    this.at = 0;
    this.failed = false;
  }

  peek() {
    return this.at < this.text.length ? this.text.charCodeAt(this.at) : 0;
  }

  skip(expected) {
    for (let i = 0; i < expected.length; i++) {
      if (this.peek() !== expected.charCodeAt(i)) {
        this.failed = true;
        return;
      }
      this.at++;
    }
  }

  until(stop) {
    const end = this.text.indexOf(stop, this.at);
    if (end < 0) {
      this.failed = true;
      return "";
    }
    const field = this.text.slice(this.at, end);
    this.at = end + 1;
    return field;
  }

  number(stop) {
    let value = 0;
    while (isDigit(this.peek())) {
      value = value * 10 + this.peek() - 48;
      this.at++;
    }
    this.skip(stop);
    return value;
  }
}

const DESKTOP = 0, PHONE = 1, ROBOT = 2;

function deviceOf(agent) {
  if (agent.includes("Bot") || agent.startsWith("curl")) return ROBOT;
  return agent.includes("Mobile") ? PHONE : DESKTOP;
}

function parseQuery(text) {
  const query = new Map();
  for (const pair of text.split("&")) {
    const [key, value] = pair.split("=");
    query.set(key, value.replaceAll("+", " "));
  }
  return query;
}

function parseLine(line) {
  const scanner = new Scanner(line);
  const client = scanner.until(" ");
  scanner.skip("[");
  const time = scanner.number(":") * 3600 + scanner.number(":") * 60 + scanner.number('] "');
  const method = scanner.until(" ");
  const target = scanner.until('"').split("?");
  scanner.skip(" ");
  const status = scanner.number(" ");
  const size = scanner.number(' "');
  const device = deviceOf(scanner.until('"'));
  if (scanner.failed) return null;
  const query = target.length > 1 ? parseQuery(target[1]) : new Map();
  return { client, time, method, path: target[0], query, status, size, device };
}

function isNumber(text) {
  for (let i = 0; i < text.length; i++) {
    if (!isDigit(text.charCodeAt(i))) return false;
  }
  return text !== "";
}

function routeOf(request) {
  const parts = request.path.split("/").map((part) => (isNumber(part) ? ":id" : part));
  return `${request.method} ${parts.join("/")}`;
}

class Report {
  constructor() {
    this.routes = new Map();
    this.searches = new Map();
    this.lastSeen = new Map();
    this.sessions = 0;
    this.phones = 0;
  }

  record(request) {
    const name = routeOf(request);
    let route = this.routes.get(name);
    if (route === undefined) {
      route = { name, hits: 0, bytes: 0, errors: 0 };
      this.routes.set(name, route);
    }
    route.hits++;
    route.bytes += request.size;
    if (request.status >= 400) route.errors++;
    if (request.device === ROBOT) return;
    if (request.device === PHONE) this.phones++;
    const last = this.lastSeen.get(request.client);
    if (last === undefined || request.time - last > 1800) this.sessions++;
    this.lastSeen.set(request.client, request.time);
    if (request.query.has("q")) {
      const term = request.query.get("q").toLowerCase();
      this.searches.set(term, (this.searches.get(term) ?? 0) + 1);
    }
  }

  summary() {
    const busiest = [...this.routes.values()].sort((a, b) => b.hits - a.hits || (a.name < b.name ? -1 : 1)).slice(0, 5);
    return busiest.map(({ name, hits, bytes, errors }) => `${name} ${hits} ${(bytes / hits) | 0} ${errors}`).join("\n");
  }
}

let rejected = 0, sessions = 0, phones = 0, teas = 0, checksum = 0;
for (let batch = 0; batch < n; batch++) {
  const lines = [];
  for (let i = 0; i < 2000; i++) lines.push(writeLine(i * 9 + roll(9)));
  const report = new Report();
  for (const line of lines) {
    const request = parseLine(line);
    if (request === null) rejected++;
    else report.record(request);
  }
  sessions += report.sessions;
  phones += report.phones;
  teas += report.searches.get("tea") ?? 0;
  const summary = report.summary();
  for (let i = 0; i < summary.length; i++) checksum = (checksum * 31 + summary.charCodeAt(i)) % 1000003;
}
console.log(`${rejected} ${sessions} ${phones} ${teas} ${checksum}`);
