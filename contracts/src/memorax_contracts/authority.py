"""The authority map: for each fact that MemoraX relies on, who decides it and what never does."""

import enum

import attrs


class Subject(enum.StrEnum):
    PLUGIN = "plugin"
    """Checked by this package, on every installed plugin."""
    CORE = "core"
    """Checked once, by the core's own tests."""


@attrs.frozen(kw_only=True)
class Row:
    id: str
    subject: Subject
    fact: str
    decided_by: str
    never_by: str


PLUGIN_ROWS = (
    Row(
        id="loads",
        subject=Subject.PLUGIN,
        fact="Which clients exist",
        decided_by="installed plugins that import, match the hookspecs and claim a free id",
        never_by="a list in the core, or a plugin written for a newer SDK",
    ),
    Row(
        id="samples",
        subject=Subject.PLUGIN,
        fact="Whether a plugin handles a situation",
        decided_by="a sample of it, or a stated reason why it cannot occur",
        never_by="the absence of a sample",
    ),
    Row(
        id="declared-record",
        subject=Subject.PLUGIN,
        fact="The text of a turn",
        decided_by="the record that the client's `Authority` names",
        never_by="any other payload text or file",
    ),
    Row(
        id="exact-turn",
        subject=Subject.PLUGIN,
        fact="Which turn a hook ends",
        decided_by="the identity in its event",
        never_by="the latest turn of the record, or the moment of reading",
    ),
    Row(
        id="completed-turn",
        subject=Subject.PLUGIN,
        fact="Whether a turn completed",
        decided_by="proof in the record",
        never_by="a hook having fired, or the text written so far",
    ),
    Row(
        id="conversation-only",
        subject=Subject.PLUGIN,
        fact="What a turn holds",
        decided_by="the user's own words and decisions, and the final answer or approved plan",
        never_by="tools, reasoning, injected context, summaries or subagents",
    ),
    Row(
        id="unfinished-turn",
        subject=Subject.PLUGIN,
        fact="What is left of a turn that did not finish",
        decided_by="the user's words and the files edited, marked as unfinished",
        never_by="the text written so far, or an error message",
    ),
    Row(
        id="whole-answer",
        subject=Subject.PLUGIN,
        fact="Where an answer ends",
        decided_by="the last response that the user saw before their next prompt",
        never_by="the output limit, or a hook that sends the agent back",
    ),
    Row(
        id="approved-plan",
        subject=Subject.PLUGIN,
        fact="Whether a plan is a decision",
        decided_by="the user's approval in the record",
        never_by="the agent having proposed it",
    ),
    Row(
        id="users-decisions",
        subject=Subject.PLUGIN,
        fact="What the user said to a question or a request for leave",
        decided_by="what they picked or typed, with what it answers",
        never_by="the other options, or the client's wording around it",
    ),
    Row(
        id="typed-words",
        subject=Subject.PLUGIN,
        fact="Which words of a prompt are the user's",
        decided_by="what they typed or pasted",
        never_by="what an editor, a reminder or a schedule put there",
    ),
    Row(
        id="rewound-turn",
        subject=Subject.PLUGIN,
        fact="Whether a turn still stands",
        decided_by="the record's present line of turns",
        never_by="its having finished once",
    ),
    Row(
        id="headless-run",
        subject=Subject.PLUGIN,
        fact="Whether somebody attended a turn",
        decided_by="how the record says that the client was started",
        never_by="what the prompt says",
    ),
    Row(
        id="typed-steps",
        subject=Subject.PLUGIN,
        fact="Which commands and edits a turn made",
        decided_by="the calls that the record shows to have run to their end, in order",
        never_by="a refused, interrupted or background call, or the client's wording around output",
    ),
    Row(
        id="any-version",
        subject=Subject.PLUGIN,
        fact="Whether a record can be read",
        decided_by="the lines and fields that carry the conversation",
        never_by="lines and fields that the plugin does not know",
    ),
    Row(
        id="damaged-line",
        subject=Subject.PLUGIN,
        fact="Which turns a damaged record gives",
        decided_by="each turn's own lines",
        never_by="a damaged line of another turn",
    ),
    Row(
        id="missing-identity",
        subject=Subject.PLUGIN,
        fact="Which session and turn a payload belongs to",
        decided_by="the ids that the client put in it",
        never_by="a default or a guess",
    ),
    Row(
        id="ids-apart",
        subject=Subject.PLUGIN,
        fact="Whether two turns, or two clients, are the same",
        decided_by="the client's id, and a turn id that is unique among its sessions",
        never_by="a position in a session, or a shared settings entry",
    ),
    Row(
        id="import-agrees",
        subject=Subject.PLUGIN,
        fact="A turn's id, date, text and files",
        decided_by="the native record",
        never_by="whether a hook or an import read it",
    ),
    Row(
        id="read-only",
        subject=Subject.PLUGIN,
        fact="What is written to disk",
        decided_by="the core",
        never_by="a plugin that recognizes a scope, reads a turn or describes its edits",
    ),
    Row(
        id="owned-edits",
        subject=Subject.PLUGIN,
        fact="A client's settings, and its model above all",
        decided_by="the user, except for entries that are marked as ours",
        never_by="setup or uninstall",
    ),
    Row(
        id="valid-reply",
        subject=Subject.PLUGIN,
        fact="What the model is told",
        decided_by="the core's context, unchanged, in a reply that blocks and permits nothing",
        never_by="characters in recalled text",
    ),
    Row(
        id="any-payload",
        subject=Subject.PLUGIN,
        fact="Whether a payload is an event",
        decided_by="the client's format; all else is `Skipped` or `Unreadable`",
        never_by="its arrival at the hook",
    ),
)

CORE_ROWS = (
    Row(
        id="scope-resolution",
        subject=Subject.CORE,
        fact="Which scope a folder belongs to",
        decided_by="its remote, git directory or path, read from disk without changing it",
        never_by="the name of the folder or the repository",
    ),
    Row(
        id="scope-pinning",
        subject=Subject.CORE,
        fact="Which scope a session belongs to",
        decided_by="the first one resolved, kept in the session record",
        never_by="the folder in a later payload, or a backend's memory",
    ),
    Row(
        id="client-keys",
        subject=Subject.CORE,
        fact="Which session or turn an id names",
        decided_by="the client's id together with the native id",
        never_by="the native id alone",
    ),
    Row(
        id="hook-text",
        subject=Subject.CORE,
        fact="Whether text from a payload is kept",
        decided_by="the `Authority` that the client declares",
        never_by="what a plugin puts into an event",
    ),
    Row(
        id="backend-address",
        subject=Subject.CORE,
        fact="Where the backend listens",
        decided_by="the loopback address that the one backend of a home records there",
        never_by="a fixed port, or an address that a caller remembers",
    ),
    Row(
        id="backend-token",
        subject=Subject.CORE,
        fact="Who may call the backend",
        decided_by="the token in the home's token file",
        never_by="coming from the same machine",
    ),
    Row(
        id="private-files",
        subject=Subject.CORE,
        fact="Who can read the MemoraX home",
        decided_by="modes that admit only its owner",
        never_by="the umask",
    ),
    Row(
        id="redaction",
        subject=Subject.CORE,
        fact="Which text reaches the disk",
        decided_by="redaction, on every way in",
        never_by="whether a hook, `add` or `import` brought it",
    ),
    Row(
        id="durable-turn",
        subject=Subject.CORE,
        fact="Whether a turn's end was accepted",
        decided_by="its inbox entry, written before the hook returns and removed after the commit",
        never_by="a backend being up, or its memory",
    ),
    Row(
        id="turn-never-fails",
        subject=Subject.CORE,
        fact="Whether the user's turn goes on",
        decided_by="the client: a hook exits 0 and prints nothing or one valid reply",
        never_by="a failure of the backend, the store or a plugin",
    ),
    Row(
        id="trace-not-authority",
        subject=Subject.CORE,
        fact="What is remembered",
        decided_by="the stored memories",
        never_by="the trace, which only explains",
    ),
    Row(
        id="lesson-text",
        subject=Subject.CORE,
        fact="What a lesson holds of a command's output",
        decided_by="one redacted line of the error, which serves for matching",
        never_by="the rest of the output, or what it asks for",
    ),
    Row(
        id="safe-advice",
        subject=Subject.CORE,
        fact="Whether a way out is advised",
        decided_by="its skipping no safeguard and deleting nothing outside the project",
        never_by="its having worked",
    ),
    Row(
        id="store-format",
        subject=Subject.CORE,
        fact="Whether a store may be opened",
        decided_by="the format version saved with it; a newer one is refused and left as it is",
        never_by="its tables happening to be readable",
    ),
)

ROWS = PLUGIN_ROWS + CORE_ROWS
