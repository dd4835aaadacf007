// The twin of `input.aipo`.

export const numbers = Array.from({ length: 200000 }, (_, n) => (n * 7919 + Math.trunc(n / 13)) % 1000 | 0);
