// The twin of `measure.aipo`.

/**
 * @param {string} name
 * @param {() => number} body
 */
export function measure(name, body) {
  const began = performance.now();
  let best = Infinity;
  let check;
  for (let calls = 0; calls < 3 || performance.now() - began < 300; calls++) {
    const start = performance.now();
    check = body();
    best = Math.min(best, performance.now() - start);
  }
  console.error(JSON.stringify([name, best / 1000, check]));
}

/**
 * @param {string} name
 * @param {() => number | Promise<number>} body
 */
export async function measureOnce(name, body) {
  const start = performance.now();
  const check = await body();
  console.error(JSON.stringify([name, (performance.now() - start) / 1000, check]));
}
