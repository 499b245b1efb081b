"""What each ranking signal adds: R@10 on all queries with that one weight set to zero."""

import asyncio
from statistics import mean

from benchmarks.quality import share_found
from benchmarks.rig import report
from memorax.operations.services import Services
from memorax.recall.query import parse_query
from memorax.recall.ranking import WEIGHTS, search


async def measure(rig, folders):
    services = await Services.open(rig.home)
    cases = {"curl": [], "locomo": []}
    for name, folder in folders.items():
        index = await services.indexes.of((await services.locate(str(folder))).scope)
        cases[name.partition("/")[0]] += [
            (index, parse_query(case["query"], services.indexes.encoder), case["relevant"])
            for case in rig.queries(name)
        ]

    def recall_at_10(cases, weights):
        return mean(
            share_found(relevant, [hit.memory.id for hit in search(index, query, 10, weights)])
            for index, query, relevant in cases
        )

    for signal in (None, *WEIGHTS):
        weights = {**WEIGHTS, signal: 0}
        figures = (f"{name} {recall_at_10(each, weights):.3f}" for name, each in cases.items())
        report(f"without {signal}" if signal else "all signals", ", ".join(figures))


def run(rig):
    folders = {name: rig.loaded(name) for name in ("curl", *rig.conversations)}
    rig.run("stop")  # the store has one owner at a time
    asyncio.run(measure(rig, folders))
    rig.run("start")
