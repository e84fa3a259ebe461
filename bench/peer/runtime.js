// The least that speaks Lambda's runtime API. AWS's own client for Node does
// more, so this favours the peer.
import http from "node:http";
import { handler, prime } from "./handler.js";

const agent = new http.Agent({ keepAlive: true });

function call(method, path, body) {
  return new Promise((resolve, reject) => {
    http.request(`http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation/${path}`, { method, agent }, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk)).on("end", () => resolve({ headers: response.headers, body: Buffer.concat(chunks) }));
    }).on("error", reject).end(body && JSON.stringify(body));
  });
}

(async () => {
  if (process.argv[2] === "primed") await prime();
  for (;;) {
    const { headers, body } = await call("GET", "next");
    const id = headers["lambda-runtime-aws-request-id"];
    const context = { getRemainingTimeInMillis: () => Number(headers["lambda-runtime-deadline-ms"]) - Date.now() };
    await handler(JSON.parse(body), context).then(
      (result) => call("POST", `${id}/response`, result),
      (error) => call("POST", `${id}/error`, { errorMessage: String(error.stack) }),
    );
  }
})();
