// A receiver that verifies askhook's webhooks, answers the questions that have
// a recommended choice, and sends back a turn that changed no test.
//
//   npm install standardwebhooks
//   WEBHOOK_SECRET=whsec_… node receiver.mjs
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const webhook = new Webhook(process.env.WEBHOOK_SECRET);

createServer(async (request, response) => {
  if (!(Number(request.headers["content-length"]) <= 8 << 20)) {
    return response.writeHead(413).end();
  }
  let event;
  try {
    event = webhook.verify(await buffer(request), request.headers);
  } catch {
    return response.writeHead(401).end();
  }
  console.log(event.id, event.type);
  try {
    if (event.type === "on_clarify") await answer(event);
    const reply = event.type === "pre_verify" ? decide(event.data) : {};
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  } catch {
    response.writeHead(500).end(); // askhook will try again
  }
}).listen(process.env.PORT ?? 8080, "127.0.0.1");

async function answer({ data: question, answer_url }) {
  const choice = question.choices?.find((label) => label.endsWith("(Recommended)"));
  if (!choice || !answer_url || question.terminal_only) return; // leave it to a person
  const { ok, status } = await fetch(answer_url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ choices: [choice] }),
    signal: AbortSignal.timeout(10_000),
  });
  if (!ok && status !== 409) throw new Error(`answer: ${status}`); // 409: someone was quicker
}

function decide(turn) {
  if (turn.attempt > 0 || turn.changed_paths?.some((path) => path.includes("test"))) return {};
  return { action: "continue", message: "Add a test for this change." };
}
