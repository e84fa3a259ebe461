// The data that the page starts with, and the API that it calls.

/** @type {import("./page").Page} */
export const page = JSON.parse(document.scripts[0].text);
// The page is at /return/{gateway}/{pgOrderId}/{token} or /cards/{cardId}/return/{token}, under whatever path the API has.
export const stack = { url: location.origin + location.pathname.split("/").slice(0, -4).join("/"), token: page.token || "" };
