"""Capture and recall on real sessions, through the backend's routes."""

import collections
import uuid
from datetime import datetime
from statistics import mean

from benchmarks.real_sets import is_within, real_sets
from benchmarks.rig import read_lines, report

NAMES = ("helped", "reached", "precise", "silent", "noise")
# Plain TF-IDF with two thresholds fitted to these sets, as published with them.
BASELINE = {"prompts": (0.24, 0.43, 0.20, 0.76, 330), "issues": (0.56, 0.67, 0.64, 0.89, 194)}


class Figures:
    def __init__(self):
        self.values = {name: [] for name in NAMES}

    def add(self, case, context, quoted, pointed):
        """`quoted` and `pointed` have the session and date of each item."""
        fitting = case["useful"] + case["related"]
        self.values["precise"] += [is_within(*item, fitting) for item in quoted]
        if case["useful"]:
            told = quoted + pointed
            self.values["reached"].append(any(is_within(*item, case["useful"]) for item in told))
        if case["needs"]:
            self.values["helped"].append(any(text in context for text in case["needs"]))
        if not fitting:
            self.values["silent"].append(not quoted)
            self.values["noise"].append(len(context))


def report_figures(title, figures):
    def row(values):
        return "  ".join(f"{v:7.2f}" if v <= 1 else f"{v:7.0f}" for v in values)

    report(title, "  ".join(f"{name:>7}" for name in NAMES))
    for group, baseline in BASELINE.items():
        report(f"  {group}", row(mean(values or [0]) for values in figures[group].values.values()))
        report(f"  {group}: TF-IDF", row(baseline))


def captured(real_set, memories):
    """Either end of an answer will do, since redaction may change one."""

    def plain(text):
        return "".join(real_set.local(text).split())

    stored = plain("".join(m.get("assistant", "") + m.get("text", "") for m in memories))
    answers = (plain(turn["assistant"]) for turn in read_lines(real_set.source / "turns.jsonl"))
    return [answer[:60] in stored or answer[-60:] in stored for answer in answers]


def run(rig):
    figures, stored, this_run = collections.defaultdict(Figures), [], uuid.uuid4().hex
    for each in real_sets(rig):
        memories = rig.export(cwd=each.folder)
        stored += captured(each, memories)
        where = {m["id"]: (m["session"], datetime.fromisoformat(m["created_at"])) for m in memories}
        for case in each.cases():
            session = case["session"] + this_run
            told = rig.call("recall", each.folder, prompt=case["prompt"], session=session)
            if "useful" in case:
                items = (
                    [where[item["id"]] for item in told[key]] for key in ("results", "pointers")
                )
                figures[each.group].add(case, told["context"], *items)
    report("real: captured", f"{mean(stored):.3f} (n={len(stored)})")
    report_figures("real: the model as it ships", figures)
