// Runs oidc-provider on a free port. It prints its issuer, reads its one client's redirect
// address and secret, and prints a further line when it is ready. The X-Account header says who signs in.
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { createInterface } from "node:readline";

const say = (line) => process.stdout.write(line + "\n");
console.info = console.warn = () => {}; // it warns of every default that is meant for development
const { default: Provider } = await import("oidc-provider");

const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;
say(issuer);
const lines = createInterface({ input: process.stdin }).on("close", () => process.exit())[Symbol.asyncIterator]();
const [redirect, secret] = [(await lines.next()).value, (await lines.next()).value];

const provider = new Provider(issuer, {
  clients: [{ client_id: "console", client_secret: secret, redirect_uris: [redirect] }],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, email: `${id}@shop.example`, email_verified: id !== "unverified" }) }),
});

const serve = provider.callback();
server.on("request", async (request, response) => {
  if (!request.url.startsWith("/interaction/")) return serve(request, response);
  const accountId = request.headers["x-account"];
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: "console" });
  grant.addOIDCScope("openid email");
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
});
say("ready");
