"""A real SeaweedFS server on loopback, and homes that have joined it."""

import contextlib
import json
import shutil
import socket
import subprocess
import uuid

import pyarrow.fs
import pytest

from memorax import sdk
from tests.support.product import Product, eventually
from tests.support.team import Member, new_remote

KEY_ID, SECRET = "team-key-id", "team-secret-key"


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Seaweed:
    def __init__(self, folder):
        self.folder = folder
        names = [
            f"{part}.port{kind}"
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        ]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.endpoint = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.keys = {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET}
        identity = {
            "name": "team",
            "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def start(self):
        assert shutil.which("weed"), "these tests need SeaweedFS: run `nox -s team`"
        options = {
            **self.ports,
            "dir": self.folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "s3": "true",
            "s3.port.iceberg": 0,
            "s3.config": "s3.json",
        }
        with (self.folder / "log").open("ab") as log:
            command = ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        eventually(self._takes_writes, seconds=120)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _takes_writes(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        files = pyarrow.fs.S3FileSystem(
            access_key=KEY_ID,
            secret_key=SECRET,
            region="us-east-1",
            endpoint_override=self.endpoint,
            allow_bucket_creation=True,
        )
        try:
            files.create_dir("team")
            with files.open_output_stream("team/probe") as probe:
                probe.write(b"probe" * 1000)
        except OSError:
            return False
        return True


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        seaweed = Seaweed(tmp_path_factory.mktemp("seaweed"))
        try:
            seaweed.start()
            yield seaweed
        finally:
            seaweed.kill()


@pytest.fixture
def address():
    return f"s3://team/{uuid.uuid4().hex}"


@pytest.fixture(scope="session")
def products(model, tmp_path_factory):
    """Two homes whose environment has no AWS keys."""
    both = [Product(tmp_path_factory.mktemp("member")) for _ in range(2)]
    for product in both:
        product.env["AWS_EC2_METADATA_DISABLED"] = "true"
        product.run("start")
    yield both
    for product in both:
        product.run("stop", cwd=product.user_home)
    eventually(lambda: not any(product.backends() for product in both))


@pytest.fixture
def homes(server, products, tmp_path):
    remote = new_remote()
    members = [Member(product, tmp_path / str(n), remote) for n, product in enumerate(products)]
    yield members
    for member in members:
        with contextlib.suppress(sdk.Refusal):
            member.team("leave")


@pytest.fixture
def pair(server, address, homes):
    env = server.keys | {"AWS_SESSION_TOKEN": None, "AWS_REGION": "us-east-1"}
    for member, name in zip(homes, ("ana", "ben"), strict=True):
        member.team("join", address, "--name", name, "--endpoint", server.endpoint, env=env)
    return homes
