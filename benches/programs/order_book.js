const n = 1200000
// A stock exchange: n requests are matched by price, then time, and settled between accounts.

let seed = 11;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const BUY = 0, SELL = 1;
const LIMIT = 0, MARKET = 1, CANCEL = 2;

function better(side, price, other) {
  return side === BUY ? price > other : price < other;
}

// The best level of each side is its last.
class Book {
  constructor(symbol) {
    this.symbol = symbol;
    this.bids = [];
    this.asks = [];
    this.lastPrice = 1000;
  }

  rest(side, price, order) {
    const levels = side === BUY ? this.bids : this.asks;
    let at = levels.length;
    while (at > 0 && better(side, levels[at - 1].price, price)) at -= 1;
    if (at > 0 && levels[at - 1].price === price) levels[at - 1].orders.push(order);
    else levels.splice(at, 0, { price, orders: [order], next: 0 });
  }
}

class Exchange {
  constructor() {
    this.books = new Map();
    this.resting = new Map();
    this.listeners = [];
    this.cancelled = 0;
  }

  // Trades against the other side, up to `limit` if there is one, and returns what is left.
  cross(book, trader, side, limit, quantity) {
    const levels = side === BUY ? book.asks : book.bids;
    while (quantity > 0 && levels.length > 0) {
      const level = levels[levels.length - 1];
      if (limit !== null && better(side, level.price, limit)) break;
      const order = level.orders[level.next];
      const traded = Math.min(quantity, order.quantity);
      if (traded > 0) {
        quantity -= traded;
        order.quantity -= traded;
        book.lastPrice = level.price;
        const buyer = side === BUY ? trader : order.trader;
        const seller = side === BUY ? order.trader : trader;
        for (const listener of this.listeners) listener(book.symbol, buyer, seller, level.price, traded);
      }
      if (order.quantity === 0) {
        this.resting.delete(order.id);
        level.next += 1;
        if (level.next === level.orders.length) levels.pop();
      }
    }
    return quantity;
  }

  handle(request) {
    switch (request.kind) {
      case LIMIT: {
        const { id, trader, symbol, side, price, quantity } = request;
        const book = this.books.get(symbol);
        const left = this.cross(book, trader, side, price, quantity);
        if (left > 0) {
          const order = { id, trader, quantity: left };
          book.rest(side, price, order);
          this.resting.set(id, order);
        }
        break;
      }
      case MARKET:
        this.cross(this.books.get(request.symbol), request.trader, request.side, null, request.quantity);
        break;
      case CANCEL: {
        const order = this.resting.get(request.id);
        if (order !== undefined) {
          order.quantity = 0;
          this.resting.delete(request.id);
          this.cancelled += 1;
        }
      }
    }
  }
}

class Account {
  constructor() {
    this.cash = 0;
    this.holdings = new Map();
  }

  settle(symbol, shares, price) {
    this.cash -= shares * price;
    this.holdings.set(symbol, (this.holdings.get(symbol) ?? 0) + shares);
  }
}

const symbols = ["ACME", "BOLT", "CORN", "DYNO", "ECHO", "FLUX", "GLOW", "HIVE"];
const traders = Array.from({ length: 200 }, (_, number) => `trader-${number}`);
const exchange = new Exchange();
const accounts = new Map();
for (const symbol of symbols) exchange.books.set(symbol, new Book(symbol));
for (const trader of traders) accounts.set(trader, new Account());

let volume = 0;
exchange.listeners.push((symbol, buyer, seller, price, quantity) => {
  accounts.get(buyer).settle(symbol, quantity, price);
  accounts.get(seller).settle(symbol, -quantity, price);
});
exchange.listeners.push((_symbol, _buyer, _seller, _price, quantity) => {
  volume += quantity;
});

function randomRequest(id) {
  const kind = roll(100);
  if (kind < 25) return { kind: CANCEL, id: id - 1 - roll(200) };
  const trader = traders[roll(traders.length)];
  const symbol = symbols[roll(symbols.length)];
  const side = roll(2) === 0 ? BUY : SELL;
  const quantity = 1 + roll(50);
  if (kind < 45) return { kind: MARKET, trader, symbol, side, quantity };
  const middle = (exchange.books.get(symbol).lastPrice * 3 + 1002) >> 2;
  const margin = roll(16) - 4;
  const price = side === BUY ? middle - margin : middle + margin;
  return { kind: LIMIT, id, trader, symbol, side, price, quantity };
}

for (let id = 0; id < n; id++) exchange.handle(randomRequest(id));

let richest = 0;
for (const account of accounts.values()) {
  let worth = account.cash;
  for (const [symbol, shares] of account.holdings) worth += shares * exchange.books.get(symbol).lastPrice;
  richest = Math.max(richest, worth);
}
console.log(`${volume} ${exchange.cancelled} ${exchange.resting.size} ${richest}`);
