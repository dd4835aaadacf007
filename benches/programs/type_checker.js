const n = 40000
// Infers the types of n random programs of a small functional language, many of them ill-typed.

let seed = 19;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const NUMBER = 0, NAME = 1, LAMBDA = 2, APPLY = 3, PAIR = 4;

let variables = 0;

class Variable {
  constructor() {
    this.id = ++variables;
    this.bound = null;
  }
}

class Constructor {
  constructor(name, args) {
    this.name = name;
    this.args = args;
  }
}

const INT = new Constructor("Int", []);
const arrow = (from, to) => new Constructor("Fn", [from, to]);
const pair = (left, right) => new Constructor("Pair", [left, right]);

function resolve(type) {
  while (type instanceof Variable && type.bound !== null) type = type.bound;
  return type;
}

function occurs(variable, within) {
  const type = resolve(within);
  if (type instanceof Variable) return type.id === variable.id;
  return type.args.some((argument) => occurs(variable, argument));
}

// Returns the error, or null.
function unify(left, right) {
  const a = resolve(left), b = resolve(right);
  if (a === b) return null;
  if (a instanceof Variable) {
    if (occurs(a, b)) return "infinite type";
    a.bound = b;
    return null;
  }
  if (b instanceof Variable) return unify(b, a);
  if (a.name !== b.name) return "mismatch";
  for (let index = 0; index < a.args.length; index++) {
    const error = unify(a.args[index], b.args[index]);
    if (error !== null) return error;
  }
  return null;
}

// A copy of a definition's type, with new variables.
function instantiate(scheme, copies) {
  const type = resolve(scheme);
  if (type instanceof Variable) {
    let copy = copies.get(type.id);
    if (copy === undefined) copies.set(type.id, (copy = new Variable()));
    return copy;
  }
  if (type.args.length === 0) return type;
  return new Constructor(type.name, type.args.map((argument) => instantiate(argument, copies)));
}

const definitions = new Map();

function lookUp(name, scope) {
  for (; scope !== null; scope = scope.parent) {
    if (scope.name === name) return scope.type;
  }
  return instantiate(definitions.get(name), new Map());
}

let lastError = null;

// Returns the type, or null with the reason in `lastError`.
function infer(term, scope) {
  switch (term.kind) {
    case NUMBER: return INT;
    case NAME: return lookUp(term.name, scope);
    case PAIR: {
      const first = infer(term.left, scope);
      const second = first && infer(term.right, scope);
      return second && pair(first, second);
    }
    case LAMBDA: {
      const type = new Variable();
      const body = infer(term.body, { name: term.parameter, type, parent: scope });
      return body && arrow(type, body);
    }
    default: {
      const callee = infer(term.left, scope);
      const given = callee && infer(term.right, scope);
      if (given === null) return null;
      const result = new Variable();
      lastError = unify(callee, arrow(given, result));
      return lastError === null ? result : null;
    }
  }
}

function show(shown, names) {
  const type = resolve(shown);
  if (type instanceof Variable) {
    let name = names.get(type.id);
    if (name === undefined) names.set(type.id, (name = `t${names.size}`));
    return name;
  }
  if (type.args.length === 0) return type.name;
  return `${type.name}(${type.args.map((argument) => show(argument, names)).join(", ")})`;
}

const PARAMETERS = ["a", "b", "c", "d", "e", "f", "g", "h"];
const globals = ["add", "first", "second", "choose"];
const x = new Variable(), y = new Variable();
definitions.set("add", arrow(INT, arrow(INT, INT)));
definitions.set("first", arrow(pair(x, y), x));
definitions.set("second", arrow(pair(x, y), y));
definitions.set("choose", arrow(x, arrow(x, x)));

const LITERAL = { kind: NUMBER };

function randomLambda(depth, bound) {
  return { kind: LAMBDA, parameter: PARAMETERS[bound], body: randomTerm(depth - 1, bound + 1) };
}

function randomTerm(depth, bound) {
  const kind = depth === 0 ? roll(3) : 2 + roll(9);
  if (kind === 0) return LITERAL;
  if (kind === 1 && bound > 0) return { kind: NAME, name: PARAMETERS[roll(bound)] };
  if (kind < 3) return { kind: NAME, name: globals[roll(globals.length)] };
  if (kind < 6) return randomLambda(depth, bound);
  if (kind < 8) return { kind: PAIR, left: randomTerm(depth - 1, bound), right: randomTerm(depth - 1, bound) };
  const callee = kind === 8 ? randomTerm(0, bound) : randomLambda(depth, bound);
  return { kind: APPLY, left: callee, right: randomTerm(depth - 1, bound) };
}

const errors = { "infinite type": 0, mismatch: 0 };
let printed = 0;
for (let number = 0; number < n; number++) {
  const type = infer(randomTerm(2 + (number % 6), 0), null);
  if (type === null) {
    errors[lastError] += 1;
    continue;
  }
  const text = show(type, new Map());
  printed += text.length;
  if (text.length < 60) {
    const name = `lemma${number % 100}`;
    if (!definitions.has(name)) globals.push(name);
    definitions.set(name, type);
  }
}
console.log(`${printed} ${variables} ${errors["infinite type"]} ${errors.mismatch}`);
