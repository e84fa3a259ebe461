// Copies the API's error codes from the generated openapi.d.ts into hanbeon.d.ts. Shops copy hanbeon.d.ts alone into
// their sites, so that file cannot import the codes.
import { readFileSync, writeFileSync } from "node:fs";

const [api, client] = ["openapi.d.ts", "hanbeon.d.ts"].map((name) => new URL(`../../browser/${name}`, import.meta.url));
const [, codes] = readFileSync(api, "utf8").match(/^ +Problem: \{[^]*?^ +code: (".*");$/m);
writeFileSync(client, readFileSync(client, "utf8").replace(/^export type ErrorCode = .*$/m, `export type ErrorCode = ${codes};`));
