export type * from "./hanbeon.js";
export { checkout, HanbeonError } from "./hanbeon.js";
export * from "./gateways.js";
