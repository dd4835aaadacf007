const n = 45000
// Deals n rounds of five-card draw to five players with different tactics, and settles the pots.

let seed = 29;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const CLUBS = 0, DIAMONDS = 1, HEARTS = 2, SPADES = 3;

const CATEGORIES = [
  "high card", "pair", "two pair", "three of a kind", "straight",
  "flush", "full house", "four of a kind", "straight flush",
];

class Deck {
  constructor() {
    this.cards = [];
    this.dealt = 0;
  }

  shuffle() {
    const cards = this.cards;
    for (let i = 1; i < cards.length; i++) {
      const j = roll(i + 1);
      const card = cards[i];
      cards[i] = cards[j];
      cards[j] = card;
    }
    this.dealt = 0;
  }

  fill(hand) {
    while (hand.length < 5) hand.push(this.cards[this.dealt++]);
    return hand;
  }
}

// The hand's ranks, the most frequent first and then the highest.
function groupsOf(hand) {
  const sizes = new Map();
  for (const card of hand) sizes.set(card.rank, (sizes.get(card.rank) ?? 0) + 1);
  const groups = [];
  for (const [rank, size] of sizes) groups.push({ rank, size });
  return groups.sort((a, b) => b.size - a.size || b.rank - a.rank);
}

function categoryOf(hand, groups) {
  switch (groups.length) {
    case 2: return groups[0].size === 4 ? 7 : 6;
    case 3: return groups[0].size === 3 ? 3 : 2;
    case 4: return 1;
  }
  const flush = hand.every((card) => card.suit === hand[0].suit);
  if (groups[0].rank - groups[4].rank === 4) return flush ? 8 : 4;
  return flush ? 5 : 0;
}

function rate(hand) {
  const groups = groupsOf(hand);
  const category = categoryOf(hand, groups);
  let strength = category;
  for (let place = 0; place < 5; place++) strength = strength * 15 + (place < groups.length ? groups[place].rank : 0);
  return { category, strength };
}

class Cautious {
  constructor(least) {
    this.least = least;
  }

  stays(rating) {
    return rating.category >= this.least;
  }

  keeps(hand) {
    return hand.filter((card) => hand.some((other) => other.rank === card.rank && other.suit !== card.suit));
  }
}

class Chaser {
  constructor(suit) {
    this.suit = suit;
  }

  stays() {
    return true;
  }

  keeps(hand) {
    return hand.filter((card) => card.suit === this.suit);
  }
}

class Gambler {
  constructor(nerve) {
    this.nerve = nerve;
  }

  stays(rating) {
    return rating.category > 0 || roll(100) < this.nerve;
  }

  keeps(hand) {
    const best = groupsOf(hand)[0].rank;
    return hand.filter((card) => card.rank === best || card.rank > 12);
  }
}

const deck = new Deck();
for (const suit of [CLUBS, DIAMONDS, HEARTS, SPADES]) {
  for (let rank = 2; rank < 15; rank++) deck.cards.push({ rank, suit });
}
const seat = (name, tactic) => ({ name, tactic, chips: 0, hand: null, rating: null });
const players = [
  seat("Ada", new Cautious(1)),
  seat("Bo", new Cautious(2)),
  seat("Cy", new Chaser(HEARTS)),
  seat("Di", new Gambler(30)),
  seat("Ed", new Gambler(80)),
];
const winningHands = new Map(CATEGORIES.map((category) => [category, 0]));

function collect(payers, stake) {
  for (const player of payers) player.chips -= stake;
  return stake * payers.length;
}

function playRound() {
  deck.shuffle();
  for (const player of players) {
    player.hand = deck.fill([]);
    player.rating = rate(player.hand);
  }
  const staying = players.filter((player) => player.tactic.stays(player.rating));
  const pot = collect(players, 12) + collect(staying, 24);
  for (const player of staying) {
    if (player.rating.category < 4) {
      player.hand = deck.fill(player.tactic.keeps(player.hand));
      player.rating = rate(player.hand);
    }
  }
  const best = staying.reduce((most, player) => Math.max(most, player.rating.strength), 0);
  const winners = staying.filter((player) => player.rating.strength === best);
  for (const winner of winners) {
    winner.chips += (pot / winners.length) | 0;
    const category = CATEGORIES[winner.rating.category];
    winningHands.set(category, winningHands.get(category) + 1);
  }
}

for (let round = 0; round < n; round++) playRound();
const balances = players.map((player) => `${player.name} ${player.chips}`).join(" ");
console.log(`${balances} ${winningHands.get("two pair")} ${winningHands.get("flush")}`);
