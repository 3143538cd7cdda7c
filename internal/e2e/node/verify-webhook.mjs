// Prints whether the Standard Webhooks library takes a message.
import { json } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const { secret, headers, body } = await json(process.stdin);
try {
  new Webhook(secret).verify(body, headers);
  console.log(true);
} catch {
  console.log(false);
}
