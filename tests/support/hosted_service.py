"""A stand-in for the hosted MemoraX service, on loopback."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk_" + "Zq7" * 14 + "x"


class HostedService:
    def __init__(self):
        self.key = KEY
        self.requests = []
        """Path, headers and body of each request."""
        self.added = []
        """The bodies of the adds that were accepted."""
        self.items = {}
        """What a search finds, by user id."""
        self.balances = []
        self.interfere = lambda verb, body: None
        """May give a status, a reply and headers in place of the usual ones."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def bodies(self, verb):
        return [body for path, _, body in self.requests if path == f"/v1/memories/{verb}"]

    def texts(self):
        return [message["content"] for body in self.added for message in body["messages"]]

    def set_quota(self, feature, remaining, limit):
        units = {"product_code": "memory_api", "spec_key": "calls", "quota_unit": "times"}
        self.balances = [
            {**units, "feature_code": feature, "remaining": remaining, "quota_limit": limit}
        ]

    def answer(self, path, headers, body):
        self.requests.append((path, dict(headers), body))
        verb = path.removeprefix("/v1/memories/")
        if headers["Authorization"] != f"Token {self.key}":
            return 401, {"error": f"unknown key {headers['Authorization']}"}, {}
        if answer := self.interfere(verb, body):
            return answer
        if verb == "search":
            data = {"data": self.items.get(body["user_id"], [])[: body["top_k"]]}
        elif verb == "add":
            self.added.append(body)
            data = {"task_id": f"task-{len(self.added)}"}
        else:
            return 404, {}, {}
        return 200, {"success": True, "data": data | {"balances": self.balances}}, {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply, headers = self.server.service.answer(self.path, self.headers, body)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with contextlib.suppress(ConnectionError):  # the caller gave up, or was killed
            self.send_response(status)
            for name, value in {"Content-Length": str(len(content)), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
