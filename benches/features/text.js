// The twin of `text.aipo`. A built string is searched or indexed, as V8 otherwise never joins its pieces.

import { measure } from "../library/measure.js";
import { numbers } from "./imported/input.js";

const words = Array.from({ length: 1000 }, (_, n) => `word${(n * 37) % 1000}`);
const accented = Array.from({ length: 1000 }, (_, n) => `ação${(n * 37) % 1000}`);
const latin = "the quick brown fox ".repeat(10000);
const greek = "η γρήγορη αλεπού 日本 ".repeat(10000);
const emoji = "a fox 🦊 and a dog 🐕 ".repeat(10000);

function spacesByEach(text) {
  let spaces = 0;
  for (const c of text) if (c === " ") spaces += 1;
  return spaces;
}

function spacesByIndex(text) {
  let spaces = 0;
  for (let at = 0; at < text.length; at++) if (text[at] === " ") spaces += 1;
  return spaces;
}

measure("+=, ASCII", () => {
  let text = "";
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    text += words[n];
  }
  return text.indexOf("999");
});

measure("interpolation, ASCII", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (`${words[n]}: ${n} left`[5] === "7") sum += 1;
  }
  return sum;
});

measure("+=, accented", () => {
  let text = "";
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    text += accented[n];
  }
  return text.indexOf("999");
});

measure("interpolation, accented", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (`${accented[n]}: ${n} left`[5] === "7") sum += 1;
  }
  return sum;
});

measure("+=, to a field", () => {
  const page = { text: "" };
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    page.text += words[n];
  }
  return page.text.indexOf("999");
});

measure("add and join", () => {
  const parts = [];
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    parts.push(words[n]);
  }
  return parts.join(" ").length;
});

measure("String of an Int", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += String(n * n).length;
  }
  return sum;
});

measure("<, ASCII", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (words[n] < words[999 - n]) sum += 1;
  }
  return sum;
});

measure("<, accented", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (accented[n] < accented[999 - n]) sum += 1;
  }
  return sum;
});

measure("index, short and accented", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (accented[n][4] === "7") sum += 1;
  }
  return sum;
});

measure("slice of long text, ASCII", () => {
  const start = latin.slice(0, 3);
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (latin.slice(n * 199, n * 199 + 3) === start) sum += 1;
  }
  return sum;
});

measure("slice of long text, Greek", () => {
  const start = greek.slice(0, 3);
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (greek.slice(n * 199, n * 199 + 3) === start) sum += 1;
  }
  return sum;
});

measure("each over long text, ASCII", () => spacesByEach(latin));

measure("each over long text, Greek", () => spacesByEach(greek));

measure("each over long text, emoji", () => spacesByEach(emoji));

measure("index over long text, ASCII", () => spacesByIndex(latin));

measure("index over long text, Greek", () => spacesByIndex(greek));

measure("index over long text, emoji", () => spacesByIndex(emoji));

measure("code point of the last character", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const word = words[numbers[i]];
    sum += word.charCodeAt(word.length - 1);
  }
  return sum;
});

measure("words, built by character", () => {
  let sum = 0;
  let word = "";
  for (let at = 0; at < latin.length; at++) {
    const c = latin[at];
    if (c === " ") {
      if (word === "fox") sum += 1;
      word = "";
    } else {
      word += c;
    }
  }
  return sum;
});
