// Prints what the given scripts use that the oldest supported browsers lack, by MDN's data.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { parse } from "acorn";

const { api, javascript } = createRequire(import.meta.url)("@mdn/browser-compat-data");
const OLDEST = { safari_ios: "12.2", chrome_android: "73", webview_android: "73" };

const atMost = (version, limit) => version.replace("≤", "").localeCompare(limit, "en", { numeric: true }) <= 0;
const supported = ({ __compat }) => Object.entries(OLDEST).every(([browser, limit]) =>
  [__compat.support[browser]].flat().some((s) => typeof s.version_added === "string" && atMost(s.version_added, limit) && !s.prefix && !s.flags));

// A member is known only by its name, so it passes if any built-in object had a member of that name.
const globals = { ...api, ...api.Window, ...javascript.builtins };
const members = Object.values(globals).flatMap((owner) => Object.entries(owner)).filter(([, feature]) => feature?.__compat);
// Options that an old browser does not know cannot be seen here, so none of these may be used.
const takesOptions = /^(Intl|toLocale.*)$/;

function* walk(node) {
  yield node;
  for (const child of Object.values(node).flat()) if (child?.type) yield* walk(child);
}

function tooNew(node) {
  const global = (named) => named.type === "Identifier" && Object.hasOwn(globals, named.name) && globals[named.name];
  if (node.callee && global(node.callee)) return !supported(global(node.callee)) && node.callee.name;
  if (node.type !== "MemberExpression" || node.computed) return false;
  const { object, property: { name } } = node;
  if (takesOptions.test(name) || takesOptions.test(object.name)) return name;
  const own = global(object) && (global(object)[name] ?? global(object)[`${name}_static`]);
  return own?.__compat && !supported(own) && `${object.name}.${name}`;
}

function newMethod({ type, callee }) {
  // Toss's payment window has a destroy of its own.
  const known = type === "CallExpression" && callee.property?.name !== "destroy" && members.filter(([name]) => name === callee.property?.name).map(([, feature]) => feature);
  return known.length > 0 && !known.some(supported) && callee.property.name;
}

for (const file of process.argv.slice(2)) {
  try {
    for (const node of walk(parse(readFileSync(file, "utf8"), { ecmaVersion: 2019, sourceType: "module", locations: true }))) {
      const name = tooNew(node) || newMethod(node);
      if (name) console.log(`${file}:${node.loc.start.line}: ${name}`);
    }
  } catch (error) {
    console.log(`${file}: ${error.message}`);
  }
}
