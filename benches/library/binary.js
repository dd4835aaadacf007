// The twin of `binary.aipo`.

import { measure } from "./measure.js";

const data = Buffer.alloc(800000);

/** @param {number} _offset */
function done(_offset) {
  return 1;
}

measure("write_f64, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += done(data.writeDoubleLE(i + 0.5, i * 8));
  return sum;
});

measure("read_f64, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += data.readDoubleLE(i * 8);
  return sum;
});

measure("write_i64, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += done(data.writeBigInt64LE(BigInt(-i), i * 8));
  return sum;
});

measure("read_i64, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += Number(data.readBigInt64LE(i * 8));
  return sum;
});

measure("write_u32_be, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += done(data.writeUInt32BE(i, i * 4));
  return sum;
});

measure("read_u32_be, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += data.readUInt32BE(i * 4);
  return sum;
});

measure("read_i16, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += data.readInt16LE(i * 2);
  return sum;
});

measure("write_u8, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += done(data.writeUInt8(i % 256, i));
  return sum;
});

measure("read_u8, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += data.readUInt8(i);
  return sum;
});

measure("Bytes slice, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += Uint8Array.prototype.slice.call(data, i, i + 32).length;
  return sum;
});
