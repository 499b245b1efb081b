"""Fit recall's model, and score it on each real project with that project left out of the fit.

The printed `MODEL` goes into `recall/relevance.py`.
"""

import asyncio
import collections
import functools
import random

import attrs
import numpy as np

from benchmarks.real import Figures, report_figures
from benchmarks.real_sets import is_within, real_sets
from benchmarks.rig import read_lines
from memorax.operations.services import Services
from memorax.recall.index import Index
from memorax.recall.query import as_query, stands_alone
from memorax.recall.recollection import evidence_in_session, recollect
from memorax.recall.relevance import MODEL
from memorax.recall.subject import subject_of
from memorax.scope.sessions import Session
from memorax.staleness.verdicts import CURRENT

RELATED = 0.4
"""What a related memory is worth beside a useful one."""
RIDGE = 10
# Per group: the weight of a case, and of its useful memories. With the thresholds, these set the
# balance between the groups, and were chosen with all of them in view.
WEIGHTS = {
    "prompts": (1, 4),
    "issues": (1.3, 1.7),
    "invented": (1, 6),
    "small": (0.3, 2),
    "off topic": (0.3, 1),
}


@attrs.frozen
class Case:
    project: str
    group: str
    index: Index
    fields: dict

    def worth(self, memory):
        if self.group in ("prompts", "issues"):
            where = (memory.source.session, memory.created_at)
            is_related = is_within(*where, self.fields["related"])
            return 1 if is_within(*where, self.fields["useful"]) else RELATED * is_related
        return memory.id in self.fields["relevant"]

    @property
    def is_labelled(self):
        return "useful" in self.fields or "relevant" in self.fields


class Cached:
    def __init__(self, encoder):
        self.encode = functools.cache(encoder.encode)


def part_of(index, sessions):
    part = Index()
    for memory, vectors in zip(index.memories, index.vectors, strict=True):
        if memory.source.session in sessions:
            part.put(memory.scope, memory.id, memory)
            part.attach(memory.digest(), vectors)
    return part


def derived(cases):
    """Give what the sets lack: a memory of a few sessions, and prompts of other projects."""
    chance = random.Random(0)
    indexes = {case.project: case.index for case in cases}
    for case in filter(lambda case: case.is_labelled, cases):
        if case.group == "invented":
            memories = case.index.memories
            sessions = {m.source.session for m in memories if m.id in case.fields["relevant"]}
            others = chance.sample(sorted({m.source.session for m in memories}), 4)
            sessions.update(others[: chance.randint(1, 4)])
            yield attrs.evolve(case, group="small", index=part_of(case.index, sessions))
        other = chance.choice([name for name in indexes if name != case.project])
        fields = {"prompt": case.fields["prompt"], "relevant": []}
        yield Case(f"{case.project} {other}", "off topic", indexes[other], fields)


def in_sessions(cases):
    sessions = collections.defaultdict(lambda: Session(client="", id=""))
    for number, case in enumerate(cases):
        yield case, sessions[case.fields.get("session", number)], as_query(case.fields["prompt"])


def examples(cases, encoder):
    """Give projects, signals, worth and weight of each candidate. The best count most."""
    for case, session, prompt in in_sessions(cases):
        if stands_alone(prompt):
            subject = subject_of(case.index, prompt, encoder)
            found, _ = evidence_in_session(case.index, subject, session)
            for rank, each in enumerate(found if case.is_labelled else ()):
                worth = case.worth(case.index.memories[each.row])
                weight, if_useful = WEIGHTS[case.group]
                weight *= (if_useful if worth else 1) / (1 + rank / 4)
                yield case.project.split(), each.signals, worth, weight


def fitted(rows):
    """Logistic regression with a ridge, by Newton's method."""
    _, signals, worth, weight = zip(*rows, strict=True)
    names, raw = list(signals[0]), np.array([list(each.values()) for each in signals])
    mean, spread = raw.mean(axis=0), raw.std(axis=0)
    inputs = np.column_stack([(raw - mean) / spread, np.ones(len(raw))])
    ridge = np.diag([RIDGE] * len(names) + [0])
    beta = np.zeros(len(names) + 1)
    for _ in range(10):
        chance = 1 / (1 + np.exp(-inputs @ beta))
        curvature = (inputs.T * (weight * chance * (1 - chance))) @ inputs + ridge
        beta += np.linalg.solve(curvature, inputs.T @ (weight * (worth - chance)) - ridge @ beta)
    weights = beta[:-1] / spread
    rounded = dict(zip(names, weights.round(2).tolist(), strict=True))
    return attrs.evolve(MODEL, weights=rounded, bias=round(float(beta[-1] - weights @ mean), 2))


async def score(cases, encoder, model, figures):
    async def all_current(memories):
        return [CURRENT] * len(memories)

    for case, session, prompt in in_sessions(cases):
        told = await recollect(case.index, encoder, prompt, session, all_current, model)
        if case.is_labelled:
            quoted, pointed = (
                [(c.main.memory.source.session, c.main.memory.created_at) for c in choices]
                for choices in (told.choices, told.pointers)
            )
            figures[case.group].add(case.fields, told.context, quoted, pointed)


async def load(rig, folders):
    services = await Services.open(rig.home)
    cases = []
    for project, (folder, group, listed) in folders.items():
        index = await services.indexes.of((await services.locate(str(folder))).scope)
        cases += [Case(project, group, index, fields) for fields in listed]
    return cases, Cached(services.indexes.encoder)


async def fit(rig, folders):
    cases, encoder = await load(rig, folders)
    rows = list(examples([*cases, *derived(cases)], encoder))
    figures = collections.defaultdict(Figures)
    for project in folders.keys() - {"sessions"}:
        model = fitted([row for row in rows if project not in row[0]])
        await score([case for case in cases if case.project == project], encoder, model, figures)
    report_figures("each project left out", figures)
    print(f"MODEL = {fitted(rows)}")


def folders_of(rig):
    folders = {each.name: (each.folder, each.group, each.cases()) for each in real_sets(rig)}
    invented = read_lines(rig.sets / "sessions/prompts.jsonl")
    return folders | {"sessions": (rig.loaded("sessions"), "invented", invented)}


def run(rig):
    folders = folders_of(rig)
    rig.run("stop")  # the store has one owner at a time
    asyncio.run(fit(rig, folders))
    rig.run("start")
