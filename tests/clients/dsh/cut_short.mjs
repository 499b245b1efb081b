// Plays to the plugin module in argv[2] a headless turn in which the user answers a question,
// and then exits as DSH does on a signal: with no `turn/end`.
const { apply } = await import(process.argv[2]);
const listeners = {};
let exit;
apply({
  on: (name, listener) => (listeners[name] = listener),
  effect: (begin) => (exit = begin()),
  get: (service) => service === "headlessStartup",
});

const session = { header: { version: 0, id: "cut", cwd: process.cwd() } };
let seq = 0;
const log = (type, data) => listeners["session/event"](session, { type, seq: seq++, time: 1, data });
const text = (value) => [{ type: "text", text: value }];

function call(name, input, output) {
  const callId = `call${seq}`;
  const content = [{ type: "tool-result", content: text(JSON.stringify(output)), isError: false }];
  log("tool/call", { callId, name, arguments: JSON.stringify(input) });
  log("tool/result", { message: { source: { kind: "tool", callId }, content } });
}

log("turn/start", { turn: 1 });
log("user/message", { id: "prompt", source: { kind: "user" }, content: text("Add a cache.") });
const [question, answer] = [{ id: "q", question: "Which?" }, { id: "q", selected: ["Redis"] }];
call("ask_user_question", { questions: [question] }, { answers: [answer] });
call("read", { file_path: "a.py" }, "SOURCE");
await exit();
