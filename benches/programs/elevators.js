const n = 850000
// Simulates n seconds of an office tower's elevators, and reports how long the passengers waited.

let seed = 41;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const FLOORS = 24, DAY = 6000;
const IDLE = 0, MOVING = 1, LOADING = 2;

class Passenger {
  constructor(origin, goal, called) {
    this.origin = origin;
    this.goal = goal;
    this.called = called;
  }

  heading() {
    return this.goal > this.origin ? 1 : -1;
  }
}

const stats = { delivered: 0, waited: 0, travelled: 0, refused: 0, byMinute: new Map() };

class Car {
  constructor(capacity, pace) {
    this.capacity = capacity;
    this.pace = pace;
    this.floor = 0;
    this.heading = 1;
    this.state = IDLE;
    this.due = 0;
    this.riders = [];
    this.pickups = [];
    this.energy = 0;
  }

  // An estimate of the seconds that this car needs to reach the passenger.
  cost(passenger) {
    const gap = passenger.origin - this.floor;
    let seconds = Math.abs(gap) * this.pace + 4 * (this.riders.length + this.pickups.length);
    if (this.state !== IDLE && (gap * this.heading < 0 || passenger.heading() !== this.heading)) {
      seconds += FLOORS * this.pace;
    }
    return seconds;
  }

  hasWork(heading) {
    return this.riders.some((rider) => (rider.goal - this.floor) * heading > 0) ||
      this.pickups.some((caller) => (caller.origin - this.floor) * heading > 0);
  }

  unload(now) {
    const leaving = this.riders.filter((rider) => rider.goal === this.floor);
    if (leaving.length === 0) return 0;
    this.riders = this.riders.filter((rider) => rider.goal !== this.floor);
    for (const rider of leaving) {
      stats.delivered++;
      stats.travelled += now - rider.called;
    }
    return leaving.length;
  }

  load(now) {
    const leftBehind = [];
    let boarded = 0;
    for (const caller of this.pickups) {
      if (caller.origin === this.floor && this.riders.length < this.capacity) {
        this.riders.push(caller);
        boarded++;
        const wait = now - caller.called;
        const minute = (wait / 60) | 0;
        stats.waited += wait;
        stats.byMinute.set(minute, (stats.byMinute.get(minute) ?? 0) + 1);
      } else {
        leftBehind.push(caller);
      }
    }
    this.pickups = leftBehind;
    return boarded;
  }

  decide(now) {
    const moved = this.unload(now) + this.load(now);
    if (moved > 0) {
      this.state = LOADING;
      this.due = now + 2 + moved;
    } else if (this.hasWork(this.heading)) {
      this.state = MOVING;
      this.due = now + this.pace;
    } else if (this.hasWork(-this.heading)) {
      this.heading = -this.heading;
      this.state = MOVING;
      this.due = now + this.pace + 1;
    } else {
      this.state = IDLE;
    }
  }

  tick(now) {
    switch (this.state) {
      case IDLE:
        this.energy += 0.01;
        if (this.pickups.length > 0) this.decide(now);
        break;
      case MOVING:
        if (now >= this.due) {
          this.floor += this.heading;
          this.energy += 1.5 + 0.08 * this.riders.length * this.heading;
          this.decide(now);
        }
        break;
      case LOADING:
        if (now >= this.due) this.decide(now);
        break;
    }
  }
}

// Mornings fill the tower, evenings empty it, and people move between floors in between.
function newPassenger(now) {
  const upper = 1 + roll(FLOORS - 1);
  const period = (now % DAY * 3 / DAY) | 0;
  if (period === 0 && roll(10) < 8) return new Passenger(0, upper, now);
  if (period === 2 && roll(10) < 8) return new Passenger(upper, 0, now);
  return new Passenger(upper, (upper + 1 + roll(FLOORS - 1)) % FLOORS, now);
}

function dispatch(cars, passenger) {
  let best = null, least = 0;
  for (const car of cars) {
    if (car.pickups.length >= car.capacity) continue;
    const cost = car.cost(passenger);
    if (best === null || cost < least) {
      best = car;
      least = cost;
    }
  }
  if (best === null) stats.refused++;
  else best.pickups.push(passenger);
}

const cars = Array.from({ length: 6 }, (_, i) => new Car(8 + i % 3 * 2, 2 + i % 2));
for (let now = 0; now < n; now++) {
  if (roll(100) < 35) dispatch(cars, newPassenger(now));
  for (const car of cars) car.tick(now);
}
const energy = Math.floor(cars.reduce((sum, car) => sum + car.energy, 0));
const slow = stats.byMinute.get(1) ?? 0;
console.log(`${stats.delivered} ${stats.waited} ${stats.travelled} ${stats.refused} ${slow} ${energy}`);
