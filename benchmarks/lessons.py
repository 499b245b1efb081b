"""What later failures are told, and what a new session is, after a project's earlier sessions."""

import collections
from statistics import mean

from benchmarks.real_sets import RealSet, sources
from benchmarks.rig import read_lines, report
from tests.support.claude_session import ClaudeSession

# The command that worked soonest after the two most similar failures, as published with the sets.
BASELINE = {"advised": 0.44, "quiet": 0.65}
FIRST_PROMPT = "Hello."
FREQUENT = 5


def told_at(real_set, failure):
    session = ClaudeSession(real_set.rig, real_set.folder)
    given = {"tool_name": "Bash", "tool_input": {"command": real_set.local(failure["command"])}}
    return session.told("PostToolUseFailure", **given, error=real_set.local(failure["error"]))


def score(real_set, figures):
    session = ClaudeSession(real_set.rig, real_set.folder)
    brief = session.told("SessionStart", source="startup") + session.context(FIRST_PROMPT)
    figures["brief"].append(len(brief))
    advised, needs = collections.defaultdict(list), {}
    for failure in read_lines(real_set.source / "failures.jsonl"):
        told = told_at(real_set, failure)
        if "lesson" not in failure:
            figures["quiet"].append(not told)
        elif wanted := list(map(real_set.local, failure["needs"])):
            needs[failure["lesson"]] = wanted
            advised[failure["lesson"]].append(len(told) <= 700 and any(w in told for w in wanted))
    figures["advised"] += map(mean, advised.values())
    frequent = (lesson for lesson, failures in advised.items() if len(failures) >= FREQUENT)
    figures["forewarned"] += [any(w in brief for w in needs[lesson]) for lesson in frequent]


def run(rig):
    # Sealed, so that no project learns from another.
    rig.configure(f'[[projects]]\npath = "{rig.folder("real")}"\nsealed = true\n')
    figures = collections.defaultdict(list)
    for source in sources(rig):
        score(RealSet(rig, source, ("earlier",)).loaded(), figures)
    rig.configure("")
    for name, values in sorted(figures.items()):
        baseline = f"; TF-IDF {BASELINE[name]:.2f}" if name in BASELINE else ""
        report(f"lessons: {name}", f"{mean(values):.2f} (n={len(values)}{baseline})")
