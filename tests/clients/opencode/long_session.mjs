// Plays the last two turns of a long session to the plugin module in argv[2], and prints how many
// messages it asked for. The last turn has 64 MiB of tool output and a 40 MiB attachment.
const { MemoraX } = await import(process.argv[2])
const sessionID = "ses_long"
const messages = []
let messagesRead = 0
const hooks = await MemoraX({
  client: {
    session: {
      get: async () => ({ data: { id: sessionID, directory: process.cwd() } }),
      messages: async ({ query }) => {
        const data = messages.slice(-query.limit)
        messagesRead += data.length
        return { data }
      },
    },
  },
})

function add(fields, ...parts) {
  const now = 1_700_000_000_000 + messages.length * 60_000
  const time = { created: now, completed: now }
  messages.push({ info: { id: `msg_${messages.length}`, sessionID, time, ...fields }, parts })
  return messages.at(-1)
}
const text = (text, fields) => ({ id: "prt_1", type: "text", text, ...fields })
const tool = { type: "tool", state: { status: "completed", output: "x".repeat(8 << 20) } }
const emit = (type, properties) => hooks.event({ event: { type, properties } })

for (let turn = 1; turn <= 1000; turn++) {
  const isLast = turn === 1000
  const attachment = text(isLast ? "x".repeat(40 << 20) : "x", { synthetic: true })
  const { info, parts } = add({ role: "user" }, attachment, text(`Question ${turn}`))
  const step = { role: "assistant", parentID: info.id }
  for (let call = 0; isLast && call < 8; call++) add({ ...step, finish: "tool-calls" }, tool)
  const answer = add({ ...step, finish: "stop" }, text(`Answer ${turn}`))
  if (turn < 999) continue
  await hooks["chat.message"]({ sessionID }, { message: info, parts })
  await emit("message.updated", { info: answer.info })
  if (!isLast) await emit("session.idle", { sessionID })
  await hooks.dispose()
}
console.log(messagesRead)
