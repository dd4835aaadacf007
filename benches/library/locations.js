// The twin of `locations.aipo`.

import { posix } from "node:path";
import { measure } from "./measure.js";

const files = Array.from({ length: 1000 }, (_, n) => `/home/ana/projects/site${n}/src/../assets/./logo.svg`);
const links = Array.from({ length: 1000 }, (_, n) => `https://docs.example.com:8443/guide/page${n}?lang=pt#intro`);
const deep = "segment/./another//".repeat(50000);

/** @param {string} link */
function parse(link) {
  const { href, origin, protocol, username, password, host, hostname, port, pathname, search, hash } = new URL(link);
  return { href, origin, protocol, username, password, host, hostname, port, pathname, search, hash };
}

measure("path.normalize, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += posix.normalize(files[i]).length;
  return sum;
});

measure("path.normalize, 1 MB", () => posix.normalize(deep).length);

measure("path.join, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += posix.join(files[i], "..", "icon.png").length;
  return sum;
});

measure("path.basename, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += posix.basename(files[i]).length;
  return sum;
});

measure("path.dirname, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += posix.dirname(files[i]).length;
  return sum;
});

measure("path.ext, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += posix.extname(files[i]).length;
  return sum;
});

measure("url.parse, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += parse(links[i]).href.length;
  return sum;
});
