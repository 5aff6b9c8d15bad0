// Drives the official client. Each line of input is one run, and each line of output is what the client made of it.
import { createInterface } from "node:readline";
import { HttpAgent } from "@ag-ui/client";

const [url, token, threadId] = process.argv.slice(2);
const agent = new HttpAgent({ url, threadId, headers: { Authorization: `Bearer ${token}` } });
let warnings;
console.warn = (...words) => warnings.push(words.join(" "));

for await (const line of createInterface({ input: process.stdin })) {
  const { messages, ...parameters } = JSON.parse(line);
  const events = [];
  warnings = [];
  agent.addMessages(messages);
  const error = await agent.runAgent(parameters, { onEvent: ({ event }) => void events.push(event) }).then(
    () => null,
    (reason) => String(reason),
  );
  console.log(JSON.stringify({ events, error, warnings, messages: agent.messages }));
}
