"""The proxy, and the servers behind it."""

import contextlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import requests

from tools import lab

HERE = Path(__file__).parent
BUILT = lab.ROOT / "target/debug"
SNIFFGATE = os.environ.get("SNIFFGATE", BUILT / "sniffgate")

COMMANDS = {
    **{name: [sys.executable, HERE / "servers/wsgi.py", name] for name in ("django", "flask")},
    **{
        name: ["node", HERE / "servers/express.mjs", name]
        for name in ("multer", "formidable", "tus1", "tus2")
    },
    "axum": [BUILT / "examples/form_server"],
}
FORM_SERVERS = ["django", "flask", "axum", "multer", "formidable"]
ACCESS_KEY, SECRET_KEY = "testkey", "testsecret123"


class Stored(NamedTuple):
    field: str | None
    name: str | None
    label: str | None
    body: bytes


class Application:
    """One of `servers/`. It takes files at `/upload`, and lists and forgets them at `/stored`."""

    def __init__(self, name, address):
        self.name, self.address, self.url = name, address, f"http://{address}/upload"

    def take(self):
        files = requests.get(f"http://{self.address}/stored", timeout=60).json()
        return [
            Stored(file["field"], file.get("name"), file.get("label"), file["body"].encode("latin-1"))
            for file in files
        ]

    def take_bodies(self):
        return [file.body for file in self.take()]


@contextlib.contextmanager
def application(name):
    port = lab.free_port()
    with lab.Server([*COMMANDS[name], str(port)], port) as server:
        yield Application(name, server.address)


@contextlib.contextmanager
def minio():
    """Gives the address of an empty store."""
    with tempfile.TemporaryDirectory() as home:
        port = lab.free_port()
        command = ["minio", "server", "--address", f"{lab.HOST}:{port}", f"{home}/data"]
        environment = {"HOME": home, "MINIO_ROOT_USER": ACCESS_KEY, "MINIO_ROOT_PASSWORD": SECRET_KEY}
        environment |= dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
        with lab.Server(command, port, environment) as server:
            deadline = time.monotonic() + lab.START_SECONDS
            while not requests.get(f"http://{server.address}/minio/health/cluster", timeout=60).ok:
                assert time.monotonic() < deadline, server.output()
                time.sleep(0.05)
            yield server.address


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


@contextlib.contextmanager
def proxy(upstream, rules, tls):
    """Gives the proxy's URL. It also serves `clients/`, so that a browser can upload from the same origin."""
    port = lab.free_port()
    config = f"""
        listener = [{toml({"address": port, **tls})}]
        [[route]]
        upstream = "{upstream}"
        upload = {toml(rules)}
        [[route]]
        path = "/clients"
        root = {toml(str(HERE / "clients"))}
        mode = "observe"
    """
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as file:
        print(config, file=file, flush=True)
        with lab.Server([SNIFFGATE, "serve", "--config", file.name], port) as server:
            yield f"{'https' if tls else 'http'}://{server.address}"
            log = server.output()
    assert "panicked" not in log
    assert "the origin failed" not in log, "a refusal was blamed on the origin"
