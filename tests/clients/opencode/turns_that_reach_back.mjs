// Plays to the plugin module in argv[2] the turns that need messages from before their own prompt:
// a plan that is approved a turn after it was written, a plugin's follow-up, and an undo.
const { MemoraX } = await import(process.argv[2])
const sessionID = "ses_back"
const messages = []
const session = {
  get: async () => ({ data: { id: sessionID, directory: process.cwd() } }),
  messages: async ({ query }) => ({ data: messages.slice(-query.limit) }),
}
const hooks = await MemoraX({ client: { session } })
const emit = (type, properties) => hooks.event({ event: { type, properties } })
const text = (text, fields) => ({ id: "prt_1", type: "text", text, ...fields })
const tool = (tool, input) => ({ type: "tool", tool, state: { status: "completed", input } })

let now = 1_700_000_000_000
function add(fields, ...parts) {
  now += 60_000
  const time = { created: now, completed: now }
  messages.push({ info: { id: `msg_${now}`, sessionID, time, ...fields }, parts })
  return messages.at(-1).info
}

async function turn(prompt, answer, ...calls) {
  const message = add({ role: "user" }, prompt)
  await hooks["chat.message"]({ sessionID }, { message, parts: [prompt] })
  const step = { role: "assistant", parentID: message.id }
  for (const call of calls) add({ ...step, finish: "tool-calls" }, call)
  await emit("message.updated", { info: add({ ...step, finish: "stop" }, text(answer)) })
  await hooks.dispose()
  return message.id
}

async function undo(messageID) {
  await emit("session.updated", { info: { id: sessionID, revert: { messageID } } })
  await hooks.dispose()
}

const plan = tool("write", { filePath: "/app/.opencode/plans/1-calm.md", content: "The plan." })
const code = tool("write", { filePath: "/app/a.py", content: "SOURCE" })
await turn(text("Plan it"), "Planned", plan)
const redone = await turn(text("Go"), "Done", tool("plan_exit", {}), code)
await undo(redone)
await emit("session.updated", { info: { id: sessionID } })
await turn(text("Lint it", { synthetic: true }), "Clean")
await undo(await turn(text("Mistake"), "Made"))
messages.splice(-2)
await emit("message.removed", { sessionID })
await turn(text("Instead"), "Right")
