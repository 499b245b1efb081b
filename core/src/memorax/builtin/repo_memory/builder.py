"""Build a bundle without a model, and update it when that is due."""

import attrs

from memorax import sdk
from memorax.builtin.repo_memory import jobs, pages, resources, updates
from memorax.builtin.repo_memory.bundle import Bundle
from memorax.builtin.repo_memory.evidence import gather, store
from memorax.builtin.repo_memory.profile import profile_page
from memorax.builtin.repo_memory.repository import Repository
from memorax.builtin.repo_memory.settings import Settings
from memorax.builtin.repo_memory.validation import Report, validate


@attrs.frozen
class Built:
    bundle: Bundle
    notices: list[str]
    validation: Report

    def as_json(self) -> dict[str, object]:
        return {
            "ok": self.validation.ok,
            "memory_path": str(self.bundle.path),
            "written": self.bundle.written,
            "kept": self.bundle.kept,
            "notices": self.notices,
            "validation": self.validation.as_json(),
        }


def build(host: sdk.Host, repository: Repository, settings: Settings) -> Built:
    bundle, clean = Bundle.of(repository), host.clean
    evidence = gather(repository, settings, clean)
    store(evidence, bundle)
    bundle.write_page(pages.COMMITS, resources.commits_page(evidence))
    for name, page in (
        (pages.PULL_REQUESTS, resources.pull_requests_page(evidence)),
        (pages.ISSUES, resources.issues_page(evidence)),
    ):
        was_collected = bundle.page(name).field("raw_source")
        if was_collected and evidence.items_missing == "provider_unavailable":
            bundle.kept[name] = "holds what the code host gave earlier"
        else:
            bundle.write_page(name, page)
    # Plugins see the work tree, which says nothing of another commit.
    is_checked_out = repository.head == Repository.open(repository.root).head
    found = host.at(repository.root).landmarks() if is_checked_out else []
    landmarks = [each for each in found if isinstance(each, sdk.Landmark)]
    failures = [
        f"The profile lacks an account of the code: {each.problem}"
        for each in found
        if isinstance(each, sdk.Finding)
    ]
    # Last, so that a build that was cut short is not taken for a current one.
    bundle.write_page(pages.PROFILE, profile_page(evidence, bundle, clean, landmarks))
    return Built(bundle, [*evidence.notices, *failures], validate(bundle.path))


def maintain(host: sdk.Host, repository: Repository, settings: Settings) -> dict[str, object]:
    """Build or update if that is due, and give the decision."""
    bundle = Bundle.of(repository)
    decision: dict[str, object] = {
        "schema": "repo_memory_maintenance_decision.v1",
        "ok": True,
        "repo": str(repository.root),
    }
    validation = validate(bundle.path)
    if validation.ok:
        policy = updates.decide(repository, bundle, settings)
        action, reason, status = "update" if policy.trigger else "none", policy.reason, "usable"
        decision["policyDecision"] = attrs.asdict(policy)
    else:
        status = "invalid" if (bundle.path / pages.PROFILE).exists() else "missing"
        action, reason = "build", f"bundle_{status}"
    decision |= {"action": action, "reason": reason, "bundleStatus": status}
    if action == "none":
        return decision | {"validation": validation.as_json()}
    # A job runs under the project rules of the folder that the command was given in.
    is_here = repository.root.samefile(host.project.root)
    running = [job for job in jobs.recent(host) if is_here and job["state"] == "running"]
    if running:
        return decision | {"action": "deduplicated", "reason": "job_running", "job": running[0]}
    built = build(host, repository, settings)
    if pages.PROFILE in built.bundle.kept:
        built.notices.append(
            f"{pages.PROFILE} is its author's to revise; "
            "`memorax repo-memory detect-updates` lists what it lacks."
        )
    if settings.job_client and not is_here:
        built.notices.append("No job was started: for that, run this inside the repository.")
    elif built.validation.ok and (job := jobs.start(host, action)) is not None:
        decision["job"] = job
    return decision | built.as_json()
