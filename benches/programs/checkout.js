const n = 70000
// Rings up n shopping baskets with offers, tax and loyalty points, prints their receipts, and restocks the shelves.

let seed = 101;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const AISLES = ["bakery", "dairy", "drinks", "fruit", "home", "toys"];
const BRANDS = ["Acme", "Budget", "Golden", "Hilltop", "Sunny"];
const TAX = new Map([["drinks", 12], ["home", 20], ["toys", 20]]);

const pick = (items) => items[roll(items.length)];
const money = (cents) => `${(cents / 100) | 0}.${String(cents % 100).padStart(2, "0")}`;

class Line {
  constructor(product) {
    this.product = product;
    this.quantity = 0;
  }

  cost() {
    return this.product.price * this.quantity;
  }
}

class Multibuy {
  constructor(label, aisle, size) {
    this.label = label;
    this.aisle = aisle;
    this.size = size;
  }

  saving(lines) {
    const eligible = lines.filter((line) => line.product.aisle === this.aisle);
    return eligible.reduce((sum, line) => sum + ((line.quantity / this.size) | 0) * line.product.price, 0);
  }
}

class Sale {
  constructor(label, brand, percent) {
    this.label = label;
    this.brand = brand;
    this.percent = percent;
  }

  saving(lines) {
    const eligible = lines.filter((line) => line.product.name.startsWith(this.brand));
    return (eligible.reduce((sum, line) => sum + line.cost(), 0) * this.percent / 100) | 0;
  }
}

class Voucher {
  constructor(label, least, amount) {
    this.label = label;
    this.least = least;
    this.amount = amount;
  }

  saving(lines) {
    return lines.reduce((sum, line) => sum + line.cost(), 0) >= this.least ? this.amount : 0;
  }
}

const OFFERS = [
  new Multibuy("3 for 2 on fruit", "fruit", 3),
  new Multibuy("2 for 1 on bread", "bakery", 2),
  new Sale("Golden week", "Golden", 15),
  new Sale("Sunny days", "Sunny", 10),
  new Voucher("Big shop", 9000, 500),
];

const CARD = 0, CASH = 1, POINTS = 2;

class Shop {
  constructor() {
    this.catalogue = new Map();
    this.savings = new Map();
    this.takings = 0;
    this.tax = 0;
    this.missed = 0;
  }

  // Gives null if the code is unknown or the product is sold out.
  take(code) {
    const product = this.catalogue.get(code);
    if (product === undefined || product.stock === 0) return null;
    product.stock--;
    product.sold++;
    return product;
  }

  scan(codes) {
    const lines = new Map();
    for (const code of codes) {
      const product = this.take(code);
      if (product === null) {
        this.missed++;
        continue;
      }
      if (!lines.has(code)) lines.set(code, new Line(product));
      lines.get(code).quantity++;
    }
    return [...lines.values()].sort((a, b) => (a.product.name < b.product.name ? -1 : 1));
  }

  settle(customer, total, payment) {
    customer.spent += total;
    let due = total, note = "Paid by card";
    switch (payment.kind) {
      case CARD:
        customer.points += (total / 50) | 0;
        break;
      case CASH:
        note = `Change ${money((payment.note - total % payment.note) % payment.note)}`;
        break;
      default: {
        const used = Math.min(customer.points, total);
        customer.points -= used;
        due -= used;
        note = `${used} points used`;
      }
    }
    this.takings += due;
    return note;
  }

  // Gives the receipt.
  ringUp(customer, codes, payment) {
    const lines = this.scan(codes);
    const rows = [`Welcome, ${customer.name}`];
    let total = 0;
    for (const line of lines) {
      const tax = (line.cost() * (TAX.get(line.product.aisle) ?? 0) / 100) | 0;
      this.tax += tax;
      total += line.cost() + tax;
      rows.push(`${line.quantity} x ${line.product.name.padEnd(20)}${money(line.cost() + tax).padStart(8)}`);
    }
    for (const offer of OFFERS) {
      const saving = Math.min(total, offer.saving(lines));
      if (saving === 0) continue;
      total -= saving;
      this.savings.set(offer.label, (this.savings.get(offer.label) ?? 0) + saving);
      rows.push(`${offer.label} -${money(saving)}`);
    }
    rows.push(`Total ${money(total)}`, this.settle(customer, total, payment));
    return rows.join("\n");
  }

  restock() {
    for (const product of this.catalogue.values()) {
      if (product.stock < 15) product.stock += 30;
    }
  }
}

const shop = new Shop();
for (let i = 0; i < 300; i++) {
  const code = `P${1000 + i}`, aisle = pick(AISLES);
  const name = `${pick(BRANDS)} ${aisle} ${i}`;
  shop.catalogue.set(code, { code, name, aisle, price: 49 + roll(900), stock: 40, sold: 0 });
}
const barcodes = [...shop.catalogue.keys(), "P0000", "P9999"];
const customers = Array.from({ length: 500 }, (_, i) => ({ name: `member ${i}`, points: 0, spent: 0 }));
const payments = [
  { kind: CARD }, { kind: CARD }, { kind: CASH, note: 1000 }, { kind: CASH, note: 5000 }, { kind: POINTS },
];
let paper = 0;
for (let visit = 0; visit < n; visit++) {
  const codes = [];
  for (let kinds = 1 + roll(12); kinds > 0; kinds--) {
    const code = pick(barcodes);
    for (let count = 1 + roll(3); count > 0; count--) codes.push(code);
  }
  paper += shop.ringUp(pick(customers), codes, pick(payments)).length;
  if (visit % 250 === 249) shop.restock();
}
const favourite = [...shop.catalogue.values()].reduce((a, b) => (b.sold > a.sold ? b : a)).code;
const best = customers.reduce((a, b) => (b.spent > a.spent ? b : a)).name;
const saved = [...shop.savings.values()].reduce((sum, saving) => sum + saving, 0);
console.log(`${shop.takings} ${shop.tax} ${saved} ${shop.missed} ${paper} ${favourite} ${best}`);
