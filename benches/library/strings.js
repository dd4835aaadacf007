// The twin of `strings.aipo`.

import { measure } from "./measure.js";

const numbers = Array.from({ length: 100000 }, (_, n) => n);
const lines = numbers.map((n) => ` ${n},User ${(n * 7919) % 1000},lisbon portugal,${n % 13} items `);
const text = lines.join("\n");
const accented = text.replaceAll("lisbon", "São Brás");
const fields = lines.map((line) => line.split(","));
const digits = numbers.map((n) => `${n * 7919}`);
const decimals = numbers.map((n) => `${n}.25`);

/**
 * @param {string} template
 * @param {Record<string, string>} values
 */
function fill(template, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

measure("split, 4 MB", () => text.split(",").length);

measure("split, 4 MB with accents", () => accented.split(",").length);

measure("split, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.split(",").length;
  return sum;
});

measure("lines, 4 MB", () => text.split("\n").length);

measure("split_whitespace, 4 MB", () => text.trim().split(/\s+/).length);

measure("join, 4 MB", () => lines.join("\n").length);

measure("join, each line", () => {
  let sum = 0;
  for (const parts of fields) sum += parts.join(";").length;
  return sum;
});

measure("replace, 4 MB", () => Buffer.from(text.replaceAll("User", "Customer")).length);

measure("replace, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.replaceAll("User", "Customer").length;
  return sum;
});

measure("find, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.indexOf("items");
  return sum;
});

measure("contains, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.includes("r 77") ? 1 : 0;
  return sum;
});

measure("starts_with, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.startsWith(" 1") ? 1 : 0;
  return sum;
});

measure("trim, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.trim().length;
  return sum;
});

measure("upper, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.toUpperCase().length;
  return sum;
});

measure("upper, 4 MB with accents", () => accented.toUpperCase().length);

measure("pad_start, each number", () => {
  let sum = 0;
  for (const number of digits) sum += number.padStart(12).length;
  return sum;
});

measure("Int, each number", () => {
  let sum = 0;
  for (const number of digits) sum += Number(number);
  return sum;
});

measure("Float, each number", () => {
  let sum = 0;
  for (const number of decimals) sum += Number(number);
  return sum;
});

measure("String, each Float", () => {
  let sum = 0;
  for (const n of numbers) sum += String(n / 7 + 0.01).length;
  return sum;
});

measure("two decimals, each Float", () => {
  let sum = 0;
  for (const n of numbers) sum += (n / 7).toFixed(2).length;
  return sum;
});

measure("rfind, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.lastIndexOf("User");
  return sum;
});

measure("slice, each line", () => {
  let sum = 0;
  for (const line of lines) sum += line.slice(3, 20).length;
  return sum;
});

measure("repeat, each number", () => {
  let sum = 0;
  for (const number of digits) sum += number.repeat(3).length;
  return sum;
});

measure("reverse, each line", () => {
  let sum = 0;
  for (const line of lines) sum += [...line].reverse().join("").length;
  return sum;
});

measure("radix, each Int", () => {
  let sum = 0;
  for (const n of numbers) sum += n.toString(16).length;
  return sum;
});

measure("code_points, 4 MB", () => Array.from(text, (character) => character.codePointAt(0)).length);

measure("format, each line", () => {
  let sum = 0;
  for (const line of lines) sum += fill("Row {row}, as read", { row: line }).length;
  return sum;
});
