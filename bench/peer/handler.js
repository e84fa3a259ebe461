// A confirm handler as a careful shop would write it on Powertools.
import { IdempotencyConfig, makeIdempotent } from "@aws-lambda-powertools/idempotency";
import { DynamoDBPersistenceLayer } from "@aws-lambda-powertools/idempotency/dynamodb";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { DynamoDBDocumentClient, GetCommand, UpdateCommand } from "@aws-sdk/lib-dynamodb";

const { env } = process;
const client = new DynamoDBClient({});
const documents = DynamoDBDocumentClient.from(client);
const config = new IdempotencyConfig({ eventKeyJmesPath: "orderId", payloadValidationJmesPath: "[paymentKey, amount, token]" });
const persistenceStore = new DynamoDBPersistenceLayer({ tableName: env.PEER_KEYS_TABLE, keyAttr: "pk", awsSdkV3Client: client });

let secretKey;
async function tossSecretKey() {
  secretKey ||= JSON.parse((await new SecretsManagerClient({}).send(new GetSecretValueCommand({ SecretId: env.GATEWAY_SECRET_ID }))).SecretString).TOSS_SECRET_KEY;
  return secretKey;
}

// prime does in init what hanbeon does there: it reads the secret, loads the root certificates and connects to
// DynamoDB. Node loads fetch on first use, so that is primed too, on DynamoDB's address instead of the gateway's.
export function prime() {
  return Promise.all([
    tossSecretKey(),
    documents.send(new GetCommand({ TableName: env.PEER_ATTEMPTS_TABLE, Key: { pk: "none" } })),
    fetch(env.AWS_ENDPOINT_URL_DYNAMODB, { method: "POST", body: "{}", signal: AbortSignal.timeout(2000) }).then((response) => response.text()),
  ]);
}

const confirm = makeIdempotent(async ({ paymentKey, orderId, amount, token }) => {
  const attempt = { TableName: env.PEER_ATTEMPTS_TABLE, Key: { pk: orderId } };
  await documents.send(new UpdateCommand({
    ...attempt,
    UpdateExpression: "SET phase = :started, paymentKey = :paymentKey",
    ConditionExpression: "phase = :ready AND amount = :amount AND checkoutToken = :token",
    ExpressionAttributeValues: { ":started": "IN_PROGRESS", ":ready": "READY", ":paymentKey": paymentKey, ":amount": amount, ":token": token },
  }));
  const response = await fetch(`${env.TOSS_API_URL}/v1/payments/confirm`, {
    method: "POST",
    headers: { Authorization: `Basic ${btoa(`${await tossSecretKey()}:`)}`, "Content-Type": "application/json", "Idempotency-Key": orderId },
    body: JSON.stringify({ paymentKey, orderId, amount }),
    signal: AbortSignal.timeout(30_000),
  });
  const payment = await response.json();
  const status = response.ok && payment.status === "DONE" ? "COMPLETED" : "FAILED";
  await documents.send(new UpdateCommand({
    ...attempt,
    UpdateExpression: "SET phase = :status, approvedAt = :approvedAt",
    ExpressionAttributeValues: { ":status": status, ":approvedAt": payment.approvedAt ?? null },
  }));
  return { pgOrderId: orderId, status, amount, paymentKey, method: payment.method, approvedAt: payment.approvedAt, receiptUrl: payment.receipt?.url };
}, { persistenceStore, config });

export async function handler(event, context) {
  config.registerLambdaContext(context);
  const result = await confirm({ ...JSON.parse(event.body), token: event.headers.authorization.replace("Bearer ", "") });
  console.log(JSON.stringify({ requestId: event.requestContext.requestId, pgOrderId: result.pgOrderId, status: result.status }));
  return { statusCode: result.status === "COMPLETED" ? 200 : 402, headers: { "Content-Type": "application/json" }, body: JSON.stringify(result) };
}
