// Written by `memorax setup` and removed by `memorax uninstall`. Changes here are overwritten.
// It only carries messages between OpenCode and MemoraX. An error or a wait in a callback would
// hit the user's turn, so errors are swallowed and every wait is bounded.
import { execFile } from "node:child_process"

const { argv, keys } = __SETTINGS__
const KEYS = new Set(["", ...keys])
const MAX_PAYLOAD_BYTES = 8 << 20
const HOOK_MS = 6000
const PROMPT_MS = 6500
const BACKGROUND_MS = 15000

/** Gives the result of `work`, or undefined if it fails or takes too long. */
function quietly(milliseconds, work) {
  let timer
  const late = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)))
  const done = Promise.resolve().then(work).catch(() => {})
  return Promise.race([done, late]).finally(() => clearTimeout(timer))
}

/** Keeps only the keys that MemoraX reads, and shortens the longest texts if it must. */
function serialize(payload) {
  for (let longest = MAX_PAYLOAD_BYTES; longest > 1000; longest /= 2) {
    const text = JSON.stringify(payload, function (key, value) {
      if (!KEYS.has(key) && !Array.isArray(this)) return undefined
      return typeof value === "string" ? value.slice(0, longest) : value
    })
    if (Buffer.byteLength(text) <= MAX_PAYLOAD_BYTES) return text
  }
  throw new Error("the payload is too large")
}

function runHook(input) {
  return new Promise((resolve) => {
    const options = { timeout: HOOK_MS, killSignal: "SIGKILL", windowsHide: true }
    const hook = execFile(argv[0], argv.slice(1), options, (_, output) => resolve(output))
    hook.stdin.on("error", () => {}).end(input)
  })
}

export const MemoraX = async ({ client }) => {
  // By session, the time of the first undelivered prompt: before and after a model step took it up.
  const waiting = new Map()
  const running = new Map()
  const clearing = new Map()
  const unfinished = new Set()

  async function send(event, id, fields) {
    const { data: session } = await client.session.get({ path: { id } })
    const output = await runHook(serialize({ event, session, ...fields }))
    return output ? JSON.parse(output) : undefined
  }

  function inBackground(work) {
    const job = quietly(BACKGROUND_MS, work).finally(() => unfinished.delete(job))
    unfinished.add(job)
    return job
  }

  /** Reads from the end, so that the cost follows the turn and not the session. */
  async function messagesSince(id, since) {
    for (let limit = 4; ; limit *= 2) {
      const { data } = await client.session.messages({ path: { id }, query: { limit } })
      const recent = data.filter((message) => message.info.time.created >= since)
      if (recent.length < limit) return recent
    }
  }

  function deliver(id) {
    const since = running.get(id)
    if (!running.delete(id)) return
    inBackground(async () => send("idle", id, { messages: await messagesSince(id, since) }))
  }

  function noteStep({ role, sessionID: id, time }) {
    if (role !== "assistant" || !waiting.has(id) || time.created < waiting.get(id)) return
    if (!running.has(id)) running.set(id, waiting.get(id))
    waiting.delete(id)
  }

  // An undo removes many messages at once, and one report covers them all.
  function clear(id) {
    if (clearing.has(id)) return
    clearing.set(id, inBackground(() => send("cleared", id)).finally(() => clearing.delete(id)))
  }

  async function submit({ message, parts }) {
    const id = message.sessionID
    if (!waiting.has(id)) waiting.set(id, message.time.created)
    await clearing.get(id)
    return send("prompt", id, { parts })
  }

  function show({ message, parts }, { context, notice }) {
    if (notice) {
      const body = { title: "MemoraX", message: notice, variant: "info" }
      quietly(PROMPT_MS, () => client.tui.showToast({ body }))
    }
    if (!context) return
    // A part is saved with the prompt, so retries and later turns carry it. Parts sort by id.
    const ids = { id: `${parts.at(-1).id}m`, sessionID: message.sessionID, messageID: message.id }
    parts.push({ ...ids, type: "text", synthetic: true, text: context })
  }

  const listeners = {
    "message.updated": ({ info }) => noteStep(info),
    "message.removed": ({ sessionID }) => clear(sessionID),
    "session.compacted": ({ sessionID }) => clear(sessionID),
    "session.idle": ({ sessionID }) => deliver(sessionID),
  }

  return {
    "chat.message": async (_, output) => {
      const reply = await quietly(PROMPT_MS, () => submit(output))
      if (reply) await quietly(PROMPT_MS, () => show(output, reply))
    },
    event: async ({ event }) => {
      try {
        listeners[event.type]?.(event.properties)
      } catch {} // an event whose shape has changed
    },
    // A headless run exits as soon as this returns, and may not have announced idle yet.
    dispose: async () => {
      for (const id of [...running.keys()]) deliver(id)
      await Promise.all(unfinished)
    },
  }
}
