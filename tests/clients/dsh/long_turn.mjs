// Plays two turns to the plugin module in argv[2]. The second has 64 MiB of tool traffic.
const { apply } = await import(process.argv[2]);
const listeners = {};
let exit;
apply({ on: (name, listener) => (listeners[name] = listener), effect: (begin) => (exit = begin()) });

const session = { header: { version: 0, id: "long", cwd: process.cwd() } };
let seq = 0;
const log = (type, data) => listeners["session/event"](session, { type, seq: seq++, time: 1, data });
const message = (text, source) => ({ id: `m${seq}`, source, content: [{ type: "text", text }] });
const text = "x".repeat(1 << 20);

for (const [turn, calls] of [[1, 0], [2, 32]]) {
  log("turn/start", { turn });
  log("user/message", message(`Question ${turn}`, { kind: "user" }));
  for (let call = 0; call < calls; call++) {
    const callId = `call${call}`;
    const content = [{ type: "tool-result", content: [{ type: "text", text }], isError: false }];
    log("tool/call", { callId, name: "write", arguments: JSON.stringify({ file_path: "a.py", text }) });
    log("tool/result", { message: { id: callId, source: { kind: "tool", callId }, content } });
  }
  log("assistant/message", { message: message(`Answer ${turn}`, { kind: "model" }) });
  log("turn/end", { turn, reason: { kind: "completed" } });
  await exit();
}
