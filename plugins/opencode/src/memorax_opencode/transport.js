// Written by `memorax setup` and removed by `memorax uninstall`. Changes here are overwritten.
// It only carries messages between OpenCode and MemoraX. An error or a wait in a callback would
// hit the user's turn, so errors are swallowed and every wait is bounded.
import { execFile } from "node:child_process"

const { argv, keys, planKeys, planFile, outputKeys, tools } = __SETTINGS__
const KEYS = new Set(["", ...keys])
const PLAN_FILE = new RegExp(planFile)
const HEADLESS =
  process.argv[2] === "run" && !process.argv.some((word) => /^(-i|--interactive|--mini)$/.test(word))
const MAX_PAYLOAD_BYTES = 8 << 20
// Twice what MemoraX keeps of each end, since a character may count as two here.
const OUTPUT_END = 5100
const ALL_OUTPUT_ENDS = 1 << 20
const TOOL_MS = 3000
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

function ends(text, length) {
  return text.length > 2 * length ? `${text.slice(0, length)}\n${text.slice(-length)}` : text
}

/** Whether these are the details of a shell command's result. */
function isRun(metadata) {
  return Number.isInteger(metadata?.exit)
}

/** Keeps only the keys that MemoraX reads, and shortens the longest texts if it must. */
function serialize(payload) {
  // The output of very many commands must not crowd out the conversation.
  const parts = [payload.messages, payload.undone].flat().flatMap((each) => each?.parts ?? [])
  const runs = parts.filter(({ state }) => isRun(state?.metadata)).length
  const end = Math.min(OUTPUT_END, Math.ceil(ALL_OUTPUT_ENDS / runs))
  for (let longest = MAX_PAYLOAD_BYTES; longest > 1000; longest /= 2) {
    const text = JSON.stringify(payload, function (key, value) {
      if (outputKeys.includes(key) && isRun(this) && typeof value === "string") {
        return ends(value, end).slice(0, longest)
      }
      const isPlan = planKeys.includes(key) && PLAN_FILE.test(this.filePath)
      if (!KEYS.has(key) && !isPlan && !Array.isArray(this)) return undefined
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

/** Whether a part may hold the user's words, and so begin a turn. */
function mayBeTyped({ type, text, synthetic, ignored }) {
  if (type !== "text") return type === "subtask"
  return !synthetic && !ignored && !/^\s*<system-reminder>.*<\/system-reminder>\s*$/s.test(text)
}

function touchesPlan({ state }) {
  const files = [state?.input, state?.metadata?.files].flat()
  return files.some((file) => PLAN_FILE.test(file?.filePath))
}

export const MemoraX = async ({ client }) => {
  // By session, the time of the first undelivered prompt: before and after a model step took it up.
  const waiting = new Map()
  const running = new Map()
  const delivered = new Map()
  // By session, the messages that an undo hides, and those that the next prompt then deleted.
  const hidden = new Map()
  const undone = new Map()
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
  async function messagesBackTo(id, isFarEnough) {
    for (let limit = 4; ; limit *= 2) {
      const { data } = await client.session.messages({ path: { id }, query: { limit } })
      if (data.length < limit || data.some(isFarEnough)) return data
    }
  }

  async function planEditsBefore(id, since) {
    const isEarlier = ({ info }) => info.time.created < since
    const writesPlan = (part) => part.tool === "write" && touchesPlan(part)
    const all = await messagesBackTo(id, (each) => isEarlier(each) && each.parts.some(writesPlan))
    return all.filter(isEarlier).flatMap(({ parts }) => parts.filter(touchesPlan))
  }

  function deliver(id) {
    const [since, until, takenBack] = [running.get(id), Date.now(), undone.get(id) ?? []]
    if (!running.delete(id)) return
    delivered.set(id, since)
    undone.delete(id)
    inBackground(async () => {
      const recent = await messagesBackTo(id, ({ info }) => info.time.created < since)
      const isInTurn = ({ info }) => since <= info.time.created && info.time.created <= until
      const messages = recent.filter(isInTurn)
      const endsPlan = messages.some(({ parts }) => parts.some(({ tool }) => tool === "plan_exit"))
      return send("idle", id, {
        messages,
        undone: (await Promise.all(takenBack)).flatMap((each) => each ?? []),
        planEdits: endsPlan ? await planEditsBefore(id, since) : [],
        headless: HEADLESS,
      })
    })
  }

  // An undo can be taken back until its messages are deleted, and then they cannot be read.
  function noteUndo({ id, revert }) {
    const first = revert?.messageID
    if (!first) return hidden.delete(id)
    if (hidden.get(id)?.first === first) return
    const isFirst = ({ info }) => info.id === first
    const messages = inBackground(async () => {
      const recent = await messagesBackTo(id, isFirst)
      return recent.some(isFirst) ? recent.slice(recent.findIndex(isFirst)) : []
    })
    hidden.set(id, { first, messages })
  }

  function noteRemoval(id) {
    if (hidden.has(id)) undone.set(id, [...(undone.get(id) ?? []), hidden.get(id).messages])
    hidden.delete(id)
    delivered.delete(id)
    clear(id)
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
    // What a plugin or a background task sends continues the turn before it.
    const earlier = parts.some(mayBeTyped) ? undefined : delivered.get(id)
    if (!waiting.has(id)) waiting.set(id, earlier ?? message.time.created)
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

  async function report({ tool, sessionID: id, args }, { metadata }) {
    await clearing.get(id)
    const state = { status: "completed", input: args, metadata }
    return send("tool", id, { parts: [{ type: "tool", tool, state }] })
  }

  const listeners = {
    "message.updated": ({ info }) => noteStep(info),
    "message.removed": ({ sessionID }) => noteRemoval(sessionID),
    "session.updated": ({ info }) => noteUndo(info),
    "session.compacted": ({ sessionID }) => clear(sessionID),
    "session.idle": ({ sessionID }) => deliver(sessionID),
  }

  return {
    "chat.message": async (_, output) => {
      const reply = await quietly(PROMPT_MS, () => submit(output))
      if (reply) await quietly(PROMPT_MS, () => show(output, reply))
    },
    "tool.execute.after": async (call, result) => {
      if (!tools.includes(call?.tool) || typeof result?.output !== "string") return
      const reply = await quietly(TOOL_MS, () => report(call, result))
      // Commands are read from `metadata`, so this is never taken for what one printed.
      if (reply?.context) result.output += `\n\n${reply.context}`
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
