"""The published sessions of real projects, with their later prompts and the labels of those."""

from datetime import timedelta

from benchmarks.rig import read_lines

PROJECT = "/home/dev/project"


class RealSet:
    def __init__(self, rig, source, parts=None):
        self.rig, self.source, self.name = rig, source, source.name
        self.group = "issues" if (source / "issues.jsonl").exists() else "prompts"
        # Issues are asked after all sessions, and prompts half way.
        self.parts = parts or ("earlier", "later")[: 1 + (self.group == "issues")]
        self.folder = rig.folder(f"real/{self.name}-{self.parts[-1]}")

    def loaded(self):
        if not self.rig.call("list", self.folder)["total"]:
            config = self.rig.user_home / "claude" / self.folder.name
            (past := config / "projects/project").mkdir(parents=True, exist_ok=True)
            for path in (
                path for part in self.parts for path in self.source.glob(f"{part}/*.jsonl")
            ):
                (past / path.name).write_text(self.local(path.read_text("utf-8")), "utf-8")
            self.rig.run("import", "--client", "claude", env={"CLAUDE_CONFIG_DIR": str(config)})
        return self

    def local(self, text):
        return text.replace(PROJECT, str(self.folder))

    def cases(self):
        """In the order in which they were sent. Only those with the key "useful" are labelled."""
        cases = read_lines(self.source / f"{self.group}.jsonl")
        return [case | {"prompt": self.local(case["prompt"])} for case in cases]


def sources(rig):
    return sorted((rig.sets.parent / "real").glob("*/"))


def real_sets(rig):
    return [RealSet(rig, source).loaded() for source in sources(rig)]


def is_within(session, created_at, spans):
    """A label names turns by their session and a span of time."""
    at = (created_at + timedelta(seconds=1)).strftime("%FT%T.999Z")
    return any(session == named and start <= at < end for named, start, end in spans)
