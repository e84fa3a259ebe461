// Makes one call of hanbeon's package many times, as a shop's server would, and prints the milliseconds of
// processor time for each.
import { connect } from "../../browser/server.js";

const [url, apiKey, name, orderNo, times] = process.argv.slice(2);
const hanbeon = connect({ url, apiKey });
const call = {
  createOrder: () => hanbeon.createOrder({ reference: crypto.randomUUID(), amount: 15000, orderName: "제주 감귤 3kg" }),
  getOrder: () => hanbeon.getOrder(orderNo),
  listOrders: () => hanbeon.listOrders({}),
}[name];

(async () => {
  await call();
  await new Promise((resolve) => setTimeout(resolve, 300)); // Node is still compiling fetch in the background
  const before = process.cpuUsage();
  for (let i = 0; i < Number(times); i++) await call();
  const { user, system } = process.cpuUsage(before);
  console.log((user + system) / 1000 / Number(times));
})();
