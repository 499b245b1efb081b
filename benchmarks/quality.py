"""What search finds and what recall injects, through the backend's routes."""

import uuid
from statistics import mean

from benchmarks.rig import read_lines, report

SMALL_TALK = ["thanks", "continue", "ok", "yes do that", "go on", "looks good", "try again", "hi"]


def halves(values):
    """Constants were chosen on the even-numbered cases, so the odd ones are held out."""
    tuned, held_out = (mean(v for n, v in values if n % 2 == half) for half in (0, 1))
    return f"{mean(v for _, v in values):.3f} (tuning half {tuned:.3f}, held out {held_out:.3f})"


def share_found(relevant, found):
    return mean(each in found for each in relevant)


def recall(rig, folder, prompt, session=None):
    return rig.call("recall", folder, prompt=prompt, session=session or uuid.uuid4().hex)


def injection(rig):
    folder = rig.loaded("sessions")
    figures = {"helped": [], "precise": [], "silent": [], "misled": []}
    prompts = read_lines(rig.sets / "sessions/prompts.jsonl")
    for n, case in enumerate(prompts):
        told = recall(rig, folder, case["prompt"])
        context = told["context"]
        figures["precise"] += [(n, item["id"] in case["relevant"]) for item in told["results"]]
        if case["relevant"]:
            figures["helped"].append((n, case["needs"] in context))
        else:
            figures["silent"].append((n, not told["results"]))
        if "wrong" in case:
            figures["misled"].append((n, case["wrong"] in context and case["needs"] not in context))
    for name, values in figures.items():
        report(f"sessions: {name}", halves(values))
    session = uuid.uuid4().hex
    related = [case["prompt"] for case in prompts if case["relevant"]][:40]
    added = sum(len(recall(rig, folder, prompt, session)["context"]) for prompt in related)
    report("sessions: characters added to one session by 40 prompts", added)


def search(rig, title, names):
    found, found_session, speaks = [], [], []
    for name in names:
        folder = rig.loaded(name)
        session_of = {m["id"]: m["session"] for m in read_lines(rig.sets / name / "memories.jsonl")}
        for n, case in enumerate(rig.queries(name)):
            limit = 10 if len(names) == 1 else 1000
            results = rig.call("search", folder, query=case["query"], limit=limit)["results"]
            ids = [result["id"] for result in results]
            sessions = list(dict.fromkeys(map(session_of.get, ids)))[:10]
            found.append((n, share_found(case["relevant"], ids[:10])))
            found_session.append(
                (n, share_found(set(map(session_of.get, case["relevant"])), sessions))
            )
            if share_found(case["relevant"], ids[:5]):
                speaks.append((n, bool(recall(rig, folder, case["query"])["context"])))
    report(f"{title}: R@10", halves(found))
    if len(names) > 1:
        report(f"{title}: session R@10", halves(found_session))
    report(f"{title}: speaks when the answer is in the top 5", halves(speaks))


def off_topic(rig):
    def silent(title, folder, prompts):
        share = mean(not recall(rig, folder, prompt)["context"] for prompt in prompts)
        report(f"silent: {title}", f"{share:.3f} (n={len(prompts)})")

    curl, talk = rig.loaded("curl"), rig.loaded(rig.conversations[0])
    questions = [case["query"] for name in rig.conversations for case in rig.queries(name)]
    commits = rig.queries("curl")
    silent("LoCoMo questions against curl", curl, questions)
    silent("curl queries against LoCoMo", talk, [case["query"] for case in commits])
    silent("small talk against curl", curl, SMALL_TALK)
    silent("small talk against LoCoMo", talk, SMALL_TALK)

    cases = commits[::60]
    wanted = {case["relevant"][0] for case in cases}
    few = [line for line in read_lines(rig.sets / "curl/memories.jsonl") if line["id"] in wanted]
    small = rig.folder("ten")
    rig.import_lines(few, cwd=small)
    silent(f"LoCoMo questions against {len(few)} curl memories", small, questions)


def run(rig):
    injection(rig)
    search(rig, "curl", ["curl"])
    search(rig, "LoCoMo", rig.conversations)
    off_topic(rig)
