"""An agent on the other end of `memorax mcp`."""

import contextlib
import json


class McpClient:
    def __init__(self, process, roots=None):
        self.process, self.roots = process, roots
        capabilities = {} if roots is None else {"roots": {"listChanged": True}}
        about = {"protocolVersion": "2025-11-25", "capabilities": capabilities}
        self.request("initialize", **about, clientInfo={"name": "test", "version": "1"})
        self.send({"method": "notifications/initialized"})

    def send(self, message):
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False)
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def request(self, method, **params):
        self.send({"id": 1, "method": method, "params": params})
        while (message := json.loads(self.process.stdout.readline())).get("method") == "roots/list":
            roots = [{"uri": root.as_uri()} for root in self.roots]
            self.send({"id": message["id"], "result": {"roots": roots}})
        return message["result"]

    def call(self, name, fails=False, **arguments):
        result = self.request("tools/call", name=name, arguments=arguments)
        assert result.get("isError", False) == fails, result
        return result["content"][0]["text"]


@contextlib.contextmanager
def mcp(product, *args, roots=None, **where):
    with product.spawn("mcp", *args, **where) as process:
        yield McpClient(process, roots)
