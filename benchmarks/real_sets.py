"""The published sessions of real projects, with their later prompts and the labels of those."""

from datetime import timedelta

from benchmarks.rig import read_lines

PROJECT = "/home/dev/project"


class RealSet:
    def __init__(self, rig, source):
        self.rig, self.source, self.name = rig, source, source.name
        self.folder = rig.folder(f"real/{self.name}")
        self.group = "issues" if (source / "issues.jsonl").exists() else "prompts"

    def load(self):
        """Import what memory may know: issues are asked after all sessions, prompts half way."""
        if self.rig.call("list", self.folder)["total"]:
            return
        past = self.rig.user_home / "claude" / self.name / "projects/project"
        past.mkdir(parents=True, exist_ok=True)
        for part in ("earlier", "later")[: 1 + (self.group == "issues")]:
            for path in (self.source / part).glob("*.jsonl"):
                (past / path.name).write_text(self.local(path.read_text("utf-8")), "utf-8")
        moved = {"CLAUDE_CONFIG_DIR": str(past.parent.parent)}
        self.rig.run("import", "--client", "claude", cwd=self.folder, env=moved)

    def local(self, text):
        return text.replace(PROJECT, str(self.folder))

    def cases(self):
        """In the order in which they were sent. Only those with the key "useful" are labelled."""
        cases = read_lines(self.source / f"{self.group}.jsonl")
        return [case | {"prompt": self.local(case["prompt"])} for case in cases]


def real_sets(rig):
    sets = [RealSet(rig, path) for path in sorted((rig.sets.parent / "real").glob("*/"))]
    for each in sets:
        each.load()
    return sets


def is_within(session, created_at, spans):
    """A label names turns by their session and a span of time."""
    at = (created_at + timedelta(seconds=1)).strftime("%FT%T.999Z")
    return any(session == named and start <= at < end for named, start, end in spans)
