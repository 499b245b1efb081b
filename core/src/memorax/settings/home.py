"""The folder that holds all of MemoraX's files.

Paths are strings because every hook imports this, and pathlib would add a third to its time.
"""

import os

CONNECTION = "connection"
"""In an extension's folder: what no backup holds, and a restore removes."""


class Home:
    def __init__(self, root: str) -> None:
        self.root = root
        self.config = os.path.join(root, "config.toml")
        self.format = os.path.join(root, "format")
        self.store = os.path.join(root, "store")
        self.snapshots = os.path.join(root, "snapshots")
        self.trace = os.path.join(root, "trace")
        self.inbox = os.path.join(root, "inbox")
        self.sessions = os.path.join(root, "sessions")
        self.scopes = os.path.join(root, "scopes.json")
        self.erasing = os.path.join(root, "erasing.json")
        self.imports = os.path.join(root, "imports")
        self.extensions = os.path.join(root, "extensions")
        self.backups = os.path.join(root, "backups")
        self.restoring = os.path.join(root, "restoring")
        self.unpacking = os.path.join(root, "unpacking")
        self.launchers = os.path.join(root, "hooks")
        self.model_pointer = os.path.join(root, "model-folder")
        self.log = os.path.join(root, "backend.log")
        self.general = os.path.join(root, "general")
        self.setup = os.path.join(root, "setup.json")
        self.found = os.path.join(root, "found-here")
        self.standbys = os.path.join(root, "standby")
        self.updating = os.path.join(root, "updating.json")
        self.python = os.path.join(self.launchers, "python")
        self.run = run = os.path.join(root, "run")
        self.lock = os.path.join(run, "lock")
        self.lifecycle_lock = os.path.join(run, "lifecycle-lock")
        self.pid = os.path.join(run, "pid")
        self.port = os.path.join(run, "port")
        self.token = os.path.join(run, "token")
        self.stopped = os.path.join(run, "stopped")
        self.failure = os.path.join(run, "failure")
        self.update_tried = os.path.join(run, "update-tried")
        self.recovery_tried = os.path.join(run, "recovery-tried")
        self.update_failure = os.path.join(run, "update-failure")
        self.client_plugins = os.path.join(run, "client-plugins")
        self.counts = os.path.join(run, "counts.json")

    @classmethod
    def find(cls) -> "Home":
        root = os.environ.get("MEMORAX_HOME")
        if not root:
            import platformdirs

            root = platformdirs.user_data_dir("memorax", appauthor=False)
        return cls(os.path.abspath(os.path.expanduser(root)))

    def is_paused(self, client: str = "") -> bool:
        """Whether hooks and agents are to do nothing: all of them, or those of this client."""
        return (
            os.environ.get("MEMORAX_DISABLE", "") not in ("", "0")
            or os.path.exists(self.stopped)
            or (client != "" and os.path.exists(self.client_stopped(client)))
        )

    def client_stopped(self, client: str) -> str:
        return os.path.join(self.run, f"{client}.stopped")

    def last_hook(self, client: str) -> str:
        return os.path.join(self.run, f"{client}.last-hook")

    def misses(self, client: str) -> str:
        return os.path.join(self.run, f"{client}.misses")

    def connected(self, client: str) -> str:
        return os.path.join(self.run, f"{client}.connected")

    def create(self) -> None:
        os.makedirs(self.root, mode=0o700, exist_ok=True)
        if not os.path.exists(self.format):
            self._note_what_is_here()
        for folder in (self.run, self.inbox, self.sessions):
            os.makedirs(folder, mode=0o700, exist_ok=True)
        if os.stat(self.root).st_mode & 0o077:
            os.chmod(self.root, 0o700)

    def _note_what_is_here(self) -> None:
        """What the folder held before MemoraX is the user's, whatever its name."""
        names = "/".join(os.listdir(self.root)).encode(errors="replace")
        try:
            descriptor = os.open(self.found, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            return
        with open(descriptor, "wb") as file:
            file.write(names)


def read_note(path: str) -> str:
    """Give the content of one of the home's one-value files, or "" if it is absent."""
    try:
        with open(path, "rb") as file:
            return file.read().decode().strip()
    except FileNotFoundError:
        return ""
