"""MemPalace on the same machine, if `mempalace` is on the PATH. It gets 2,000 curl memories."""

import json
import shutil

import psutil
from huggingface_hub import hf_hub_download

from benchmarks.rig import read_lines, report
from memorax.embedding.model_files import MODEL, REVISION

MEMORIES = 2000
MODEL_FILES = (
    *("onnx/model.onnx", "config.json", "special_tokens_map.json"),
    *("tokenizer_config.json", "tokenizer.json", "vocab.txt"),
)


def provide_model(rig):
    """Its default model is ours, unquantised. This spares a download into each scratch home."""
    folder = rig.user_home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    folder.mkdir(parents=True, exist_ok=True)
    for name in MODEL_FILES:
        shutil.copy(hf_hub_download(MODEL, name, revision=REVISION), folder / name.split("/")[-1])


def run(rig):
    if not (program := shutil.which("mempalace")):
        return report("MemPalace", "is not on the PATH")
    provide_model(rig)
    rig.env["ANONYMIZED_TELEMETRY"] = "False"
    rig.env["ORT_DISABLE_TELEMETRY"] = "1"
    palace, notes = rig.user_home / "palace", rig.folder("notes")
    shutil.rmtree(palace, ignore_errors=True)
    for line in read_lines(rig.sets / "curl/memories.jsonl")[:MEMORIES]:
        (notes / f"{line['id']}.md").write_text(f"{line['user']}\n\n{line['assistant']}\n")
    command = [program, "--palace", palace]

    before = sum(psutil.Process().cpu_times()[2:4])
    rig.timed([*command, "mine", notes])
    seconds = sum(psutil.Process().cpu_times()[2:4]) - before
    report("import: files per CPU second", f"{MEMORIES / seconds:.1f}")
    queries = [case["query"] for case in rig.queries("curl")][:15]
    rig.compare("search", lambda query: rig.timed([*command, "search", "--", query])[0], queries)
    hook = [*command, "hook", "run", "--hook", "session-start", "--harness", "claude-code"]
    payload = json.dumps({"session_id": "benchmark"}).encode()
    rig.compare(
        "session-start hook, which recalls nothing", lambda _: rig.timed(hook, payload)[0], queries
    )
