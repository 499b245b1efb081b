"""An agent on the other end of `memorax mcp`."""

import contextlib
import json


class McpClient:
    def __init__(self, process):
        self.process = process
        about = {"protocolVersion": "2025-11-25", "capabilities": {}}
        self.request("initialize", **about, clientInfo={"name": "test", "version": "1"})
        self.send({"method": "notifications/initialized"})

    def send(self, message):
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False)
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def request(self, method, **params):
        self.send({"id": 1, "method": method, "params": params})
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, name, fails=False, **arguments):
        result = self.request("tools/call", name=name, arguments=arguments)
        assert result.get("isError", False) == fails, result
        return result["content"][0]["text"]


@contextlib.contextmanager
def mcp(product, *args, **where):
    with product.spawn("mcp", *args, **where) as process:
        yield McpClient(process)
