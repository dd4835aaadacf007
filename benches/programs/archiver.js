const n = 50
// Compresses n generated logs with back-references and a Huffman code, then restores and checks them.

const WINDOW = 4096, LONGEST = 34;
// Symbols below 256 are bytes. The others are match lengths, followed by a distance of 12 bits.
const FIRST_MATCH = 256;

let seed = 23;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const VERBS = ["GET", "GET", "GET", "POST", "PUT", "DELETE"];
const PLACES = ["users", "orders", "items", "search", "static/images", "login"];

function generateLog() {
  const data = [];
  for (let entry = 0; entry < 2000; entry++) {
    const verb = VERBS[roll(6)], place = PLACES[roll(6)];
    const line = `10.0.${roll(4)}.${roll(256)} ${verb} /${place}/${roll(5000)} took ${roll(300)} ms\n`;
    for (let i = 0; i < line.length; i++) data.push(line.charCodeAt(i));
  }
  return data;
}

function findMatches(data) {
  const tokens = [];
  const seen = new Map();
  let at = 0;
  while (at < data.length) {
    let best = 0, distance = 0;
    if (at + 2 < data.length) {
      const key = (data[at] * 256 + data[at + 1]) * 256 + data[at + 2];
      let places = seen.get(key);
      if (places === undefined) seen.set(key, (places = []));
      const most = Math.min(LONGEST, data.length - at);
      for (let back = 1, tries = Math.min(places.length, 8); back <= tries; back++) {
        const start = places[places.length - back];
        if (at - start >= WINDOW) break;
        let length = 3;
        while (length < most && data[start + length] === data[at + length]) length++;
        if (length > best) {
          best = length;
          distance = at - start;
        }
      }
      places.push(at);
    }
    if (best > 0) {
      tokens.push({ symbol: FIRST_MATCH + best, distance });
      at += best;
    } else {
      tokens.push({ symbol: data[at], distance: 0 });
      at += 1;
    }
  }
  return tokens;
}

function buildTree(tokens) {
  const counts = new Array(FIRST_MATCH + LONGEST + 1).fill(0);
  for (const token of tokens) counts[token.symbol] += 1;
  const nodes = [];
  counts.forEach((weight, symbol) => {
    if (weight > 0) nodes.push({ weight, order: symbol, symbol, zero: null, one: null });
  });
  while (nodes.length > 1) {
    nodes.sort((a, b) => b.weight - a.weight || b.order - a.order);
    const zero = nodes.pop(), one = nodes.pop();
    nodes.push({ weight: zero.weight + one.weight, order: zero.order, symbol: -1, zero, one });
  }
  return nodes[0];
}

function assignCodes(node, bits, codes) {
  if (node.symbol >= 0) {
    codes.set(node.symbol, bits);
  } else {
    assignCodes(node.zero, [...bits, 0], codes);
    assignCodes(node.one, [...bits, 1], codes);
  }
}

class BitWriter {
  constructor() {
    this.bytes = [];
    this.pending = 0;
    this.weight = 1;
  }

  write(bit) {
    this.pending += bit * this.weight;
    this.weight *= 2;
    if (this.weight === 256) {
      this.bytes.push(this.pending);
      this.pending = 0;
      this.weight = 1;
    }
  }
}

class BitReader {
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
    this.pending = 0;
    this.left = 0;
  }

  read() {
    if (this.left === 0) {
      this.pending = this.bytes[this.at++];
      this.left = 8;
    }
    const bit = this.pending & 1;
    this.pending >>= 1;
    this.left -= 1;
    return bit;
  }
}

function pack(tokens, tree) {
  const codes = new Map();
  assignCodes(tree, [], codes);
  const writer = new BitWriter();
  for (const token of tokens) {
    for (const bit of codes.get(token.symbol)) writer.write(bit);
    if (token.symbol >= FIRST_MATCH) {
      for (let place = 0; place < 12; place++) writer.write((token.distance >> place) & 1);
    }
  }
  writer.bytes.push(writer.pending);
  return writer.bytes;
}

function unpack(bytes, tree, size) {
  const reader = new BitReader(bytes);
  const data = [];
  while (data.length < size) {
    let node = tree;
    while (node.symbol < 0) node = reader.read() === 0 ? node.zero : node.one;
    if (node.symbol < FIRST_MATCH) {
      data.push(node.symbol);
      continue;
    }
    let distance = 0;
    for (let place = 0; place < 12; place++) distance |= reader.read() << place;
    for (let left = node.symbol - FIRST_MATCH; left > 0; left--) data.push(data[data.length - distance]);
  }
  return data;
}

function equal(a, b) {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

let original = 0, packed = 0, intact = 0;
for (let file = 0; file < n; file++) {
  const data = generateLog();
  const tokens = findMatches(data);
  const tree = buildTree(tokens);
  const bytes = pack(tokens, tree);
  original += data.length;
  packed += bytes.length;
  if (equal(unpack(bytes, tree, data.length), data)) intact += 1;
}
console.log(`${original} ${packed} ${intact}`);
