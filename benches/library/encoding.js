// The twin of `encoding.aipo`.

import { measure } from "./measure.js";

/** @param {number} copies */
function sample(copies) {
  const data = Buffer.from("Thirty bytes of text, or só. ".repeat(copies));
  return { text: data.toString(), data, base64: data.toString("base64"), hex: data.toString("hex") };
}

const small = sample(1);
const large = sample(100000);

measure("base64_encode, 3 MB", () => large.data.toString("base64").length);

measure("base64_decode, 3 MB", () => Buffer.from(large.base64, "base64").length);

measure("hex_encode, 3 MB", () => large.data.toString("hex").length);

measure("hex_decode, 3 MB", () => Buffer.from(large.hex, "hex").length);

measure("utf8_encode, 3 MB", () => Buffer.from(large.text).length);

measure("utf8_decode, 3 MB", () => large.data.toString().length);

measure("base64_encode, 30 bytes, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += small.data.toString("base64").length;
  return sum;
});

measure("base64_decode, 30 bytes, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += Buffer.from(small.base64, "base64").length;
  return sum;
});

measure("hex_encode, 30 bytes, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += small.data.toString("hex").length;
  return sum;
});

measure("hex_decode, 30 bytes, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += Buffer.from(small.hex, "hex").length;
  return sum;
});

measure("utf8_encode, 30 bytes, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += Buffer.from(small.text).length;
  return sum;
});

measure("utf8_decode, 30 bytes, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += small.data.toString().length;
  return sum;
});
