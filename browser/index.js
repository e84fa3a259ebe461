// What a page needs. The API key and all that it opens are in server.js.
export { checkout, HanbeonError } from "./hanbeon.js";
export { openCardWindow, openWindow } from "./gateways.js";
