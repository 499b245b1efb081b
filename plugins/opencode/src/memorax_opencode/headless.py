"""The command for a headless run that reads a job's folder and writes only where the job says."""

import json
import os

from memorax import sdk

_AGENT = "memorax-job"


def runner(job: sdk.Job) -> sdk.Runner:
    # An agent's rules come after the user's, and the last one that matches decides.
    permission = {
        "*": "deny",
        "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny"},
        "glob": "allow",
        "grep": "allow",
        "external_directory": {f"{job.writable}/*": "allow"},
        # Edits are matched by their path from the top of the work tree.
        "edit": {f"{os.path.relpath(job.writable, job.folder)}/*": "allow"},
    }
    config = {
        "agent": {_AGENT: {"mode": "primary", "permission": permission}},
        "share": "disabled",
        "snapshot": False,
        "formatter": False,
        "lsp": False,
    }
    return sdk.Runner(
        argv=("opencode", "run", "--pure", f"--agent={_AGENT}", "--title=MemoraX job"),
        stdin=job.prompt,
        environment={
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DB": ":memory:",
        },
    )
