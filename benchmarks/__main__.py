import argparse
import tempfile
from pathlib import Path

from benchmarks import (
    fit,
    footprint,
    lessons,
    mempalace,
    mirror,
    quality,
    real,
    scale,
    signals,
    speed,
)
from benchmarks.rig import Rig

PARTS = {
    "real": real.run,
    "fit": fit.run,
    "lessons": lessons.run,
    "quality": quality.run,
    "signals": signals.run,
    "speed": speed.run,
    "footprint": footprint.run,
    "mirror": mirror.run,
    "scale": scale.run,
    "mempalace": mempalace.run,
}


def main():
    parser = argparse.ArgumentParser(prog="nox -s bench --", description="See docs/benchmarks.md.")
    parser.add_argument(
        "sets", type=Path, help="the folder with curl/, locomo/ and sessions/, beside real/"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the imports between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.keep or Path(scratch)).absolute()
        with Rig(work / "main", arguments.sets.absolute()) as rig:
            for part in arguments.only:
                print(f"\n## {part}", flush=True)
                PARTS[part](rig)


main()
