// usage: node hash-files.js FOLDER   Walks, reads and hashes its files, and prints how many there were.
import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

function hashAll(folder, hashes) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) hashAll(path, hashes);
    else hashes.push(hash("sha256", readFileSync(path)));
  }
  return hashes;
}

console.log(hashAll(process.argv[2], []).length);
