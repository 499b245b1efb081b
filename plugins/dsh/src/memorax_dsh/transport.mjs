// Carries DSH's events to MemoraX and its reply back. `transport.py` supplies SETTINGS.
import { spawn } from "node:child_process";

// A hook ends by itself before this. The limit is for one that is stuck.
const WAIT_MS = 6000;
const TOOL_WAIT_MS = 3000;
const KILL_MS = 30000;
// What MemoraX keeps of each end, where a character may count as two, and DSH's status lines.
const OUTPUT_END = 6000;
// The output of very many commands must not make a turn too large to deliver.
const SHORT_END = 600;
const LONG_OUTPUTS = 150;

export const name = "memorax";

export function apply(ctx) {
  // Turns are gathered as they happen: `sessionPersistence.readFrom` decodes the whole file.
  const openTurns = new Map();
  const underWay = new Set();

  function send(hook, session, fields, signal, waitMs = WAIT_MS) {
    const payload = JSON.stringify({ hook, header: session.header, ...fields });
    const reply = runHook(payload, signal, waitMs);
    underWay.add(reply);
    return reply.finally(() => underWay.delete(reply));
  }

  function deliver(hook, session) {
    const events = [...openTurns.get(session).events.values()];
    openTurns.delete(session);
    return send(hook, session, { events, headless: Boolean(ctx.get?.("headlessStartup")) });
  }

  function gather(session, { type, seq, time, data }) {
    if (!Object.hasOwn(SETTINGS.events, type)) return;
    const event = { type, time, data: pick(data, SETTINGS.events[type]) };
    if (SETTINGS.sentAlone.includes(type)) return send(type, session, { events: [event] });
    if (type === "turn/start") {
      openTurns.set(session, { events: new Map(), asking: new Set(), running: new Set(), long: 0 });
    }
    const turn = openTurns.get(session);
    if (!turn) return;
    // Only a call that the user answers is sent whole, and its result too.
    const isDeciding = SETTINGS.decidingTools.includes(data.name);
    if (isDeciding && data.callId) turn.asking.add(data.callId);
    if (isDeciding || turn.asking.delete(data.message?.source?.callId)) event.data = data;
    const isShell = SETTINGS.shellTools.includes(data.name);
    if (isShell && data.callId) turn.running.add(data.callId);
    else if (isShell) keepOutput(turn, event.data, data);
    else if (turn.running.delete(data.message?.source?.callId)) {
      keepOutput(turn, event.data.message, data.message);
    }
    let key = seq;
    if (type === "assistant/message") {
      const { message } = event.data;
      message.content = message.content.filter((block) => block.type !== "reasoning");
      // Of the remarks before tool calls, only the last can be an answer.
      if (message.content.some((block) => block.type === "tool-call")) key = "remark";
    }
    turn.events.delete(key);
    turn.events.set(key, event);
    if (type === "turn/end") return deliver(type, session);
  }

  async function withRecall({ agent, messages, signal }, decision) {
    const isPrompt = messages.some((message) => message.source?.kind === "user");
    if (decision.kind !== "enter" || !isPrompt) return decision;
    const fields = { messages: pick(messages, SETTINGS.message) };
    const reply = JSON.parse(await send("agent/pre-step", agent.session, fields, signal));
    return { ...decision, messages: [...decision.messages, ...reply.messages] };
  }

  async function withAdvice({ name, arguments: given, agent, signal }, result, decision) {
    const isShell = SETTINGS.shellTools.includes(name);
    if (!isShell && !SETTINGS.fileTools.includes(name)) return decision;
    if (result.isError || decision.kind !== "accept") return decision;
    const content = isShell ? ends(result.content, OUTPUT_END) : undefined;
    const call = { name, arguments: pick(given, SETTINGS.arguments), content };
    const reply = await send("tools/post-execute", agent.session, { call }, signal, TOOL_WAIT_MS);
    // These follow the result, which stays as it is: a program of the model's may be reading it.
    const earlier = decision.additionalContexts ?? [];
    return { ...decision, additionalContexts: [...earlier, ...JSON.parse(reply).messages] };
  }

  ctx.on("agent/session-start", (start) => {
    quietly(() => send("agent/session-start", start.agent.session));
  });
  ctx.on("session/event", (session, event) => {
    quietly(() => gather(session, event));
  });
  ctx.on("agent/pre-step", async (step, next) => {
    const decision = await next();
    return (await quietly(() => withRecall(step, decision))) ?? decision;
  });
  ctx.on("tools/post-execute", async (call, result, next) => {
    const decision = await next();
    return (await quietly(() => withAdvice(call, result, decision))) ?? decision;
  });
  // A headless run exits right after its turn, and a signal ends one without a `turn/end`.
  ctx.effect(() => () => {
    for (const session of [...openTurns.keys()]) quietly(() => deliver("exit", session));
    return Promise.allSettled(underWay);
  });
}

// A throw from a listener would fail the user's turn.
async function quietly(work) {
  try {
    return await work();
  } catch {
    return undefined;
  }
}

// Copy content blocks, with only the two ends of each long text.
function ends(blocks, length) {
  const cut = (key, value) =>
    key === "text" && value?.length > 2 * length
      ? `${value.slice(0, length)}\n${value.slice(-length)}`
      : value;
  return JSON.parse(JSON.stringify(blocks ?? [], cut));
}

function keepOutput(turn, kept, { content }) {
  kept.content = ends(content, turn.long < LONG_OUTPUTS ? OUTPUT_END : SHORT_END);
  if (JSON.stringify(kept.content).length > 2 * SHORT_END) turn.long++;
}

// Copy the fields that `shape` names. Text where it expects fields is JSON, as in a tool call.
function pick(value, shape) {
  if (shape === true || value == null) return value;
  if (Array.isArray(value)) return value.map((item) => pick(item, shape));
  try {
    const whole = typeof value === "string" ? JSON.parse(value) : value;
    return Object.fromEntries(Object.keys(shape).map((key) => [key, pick(whole[key], shape[key])]));
  } catch {
    return null;
  }
}

// Give what the hook printed, or nothing if it is missing, late or no longer wanted.
function runHook(payload, signal, waitMs) {
  return new Promise((resolve) => {
    const [program, ...args] = SETTINGS.argv;
    const child = spawn(program, args, {
      stdio: ["pipe", "pipe", "ignore"],
      // Ctrl-C right after an answer must not reach the process that is saving it.
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    const giveUp = () => resolve("");
    child.on("error", giveUp);
    const timers = [
      setTimeout(giveUp, waitMs).unref(),
      setTimeout(() => child.kill("SIGKILL"), KILL_MS).unref(),
    ];
    signal?.addEventListener("abort", giveUp);
    let printed = "";
    child.on("close", () => {
      timers.forEach(clearTimeout);
      signal?.removeEventListener("abort", giveUp);
      resolve(printed);
    });
    child.stdout.setEncoding("utf8").on("error", giveUp);
    child.stdout.on("data", (text) => (printed += text));
    child.stdin.on("error", giveUp).end(payload);
  });
}
