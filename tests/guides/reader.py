"""A reader at a terminal: one shell, in an empty directory next to a clone."""

import os
import re
import select
import signal
import subprocess
import time
from pathlib import Path

from tools.lab import ROOT, free_port

from .pages import Block, Command, commands

PORTS = ("3000", "8000", "8080", "9000", "9090")
"""The ports that pages may use. Each is swapped for a free one."""

COMMAND_SECONDS = 600
SERVER_SECONDS = 30

TOOLS = Path(
    os.environ.get("SNIFFGATE_CI_TOOLS")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sniffgate-ci")
)

OFFLINE = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "CLOUDFLARE_CF_FETCH_ENABLED": "false",
    "MINIO_BROWSER": "off",
    "MINIO_CALLHOME_ENABLE": "off",
    "MINIO_UPDATE": "off",
    "WRANGLER_HIDE_BANNER": "true",  # The banner looks for a newer version.
    "WRANGLER_SEND_METRICS": "false",
    "no_proxy": "127.0.0.1,localhost",
    "npm_config_offline": "true",
}
"""Keeps the programs that the guides start from calling home."""


class Reader:
    def __init__(self, home: Path, program: Path) -> None:
        self._ports = {port: str(free_port()) for port in PORTS}
        self._printed, self._server_log = home / "printed", home / "servers.log"
        self._server_log.touch()
        self._has_servers = False
        self._make_clone(home / "sniffgate")
        (home / "bin").mkdir()
        (home / "bin/sniffgate").symlink_to(program)
        (home / "guide").mkdir()
        self._shell = subprocess.Popen(
            ["bash"],
            cwd=home / "guide",
            env=self._environment(home),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def follow(self, block: Block) -> None:
        text = self._with_free_ports(block.text)
        if block.file_name:
            _, directory = self._run("pwd")
            Path(directory.strip(), block.file_name).write_text(text)
        elif block.language == "console":
            for command in commands(text):
                self._type(command)

    def leave(self) -> None:
        os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()
        log = self._server_log.read_text(errors="replace")
        assert "panicked at" not in log, log

    def _type(self, command: Command) -> None:
        if command.text.endswith("&"):
            self._send(f"{{ {command.text}\n}} >> '{self._server_log}' 2>&1")
            self._has_servers = True
            return
        # Unlike a person, we can type faster than a server starts or reloads.
        deadline = time.monotonic() + (SERVER_SECONDS if self._has_servers else 0)
        while not command.is_satisfied_by(*(result := self._run(command.text))):
            assert time.monotonic() < deadline, self._describe_failure(command, *result)
            time.sleep(0.1)

    def _describe_failure(self, command: Command, status: int, printed: str) -> str:
        shown, log = "\n".join(command.output), self._server_log.read_text(errors="replace")[-2000:]
        seen = f"$ {command.text}\n{printed}(status {status})"
        return f"{seen}\n\nThe page shows:\n{shown}\n\nServers wrote:\n{log}"

    def _run(self, command: str) -> tuple[int, str]:
        status = self._send(f"{{ {command}\n}} > '{self._printed}' 2>&1 < /dev/null")
        return status, self._printed.read_text(errors="replace")

    def _send(self, script: str) -> int:
        assert self._shell.stdin and self._shell.stdout
        print(f"{script}\necho $?", file=self._shell.stdin, flush=True)
        assert select.select([self._shell.stdout], [], [], COMMAND_SECONDS)[0], f"this hangs: {script}"
        return int(self._shell.stdout.readline())

    def _with_free_ports(self, text: str) -> str:
        return re.sub(rf"\b({'|'.join(PORTS)})\b", lambda port: self._ports[port[0]], text)

    def _make_clone(self, clone: Path) -> None:
        """Links to this checkout, but for the deployment files, whose ports must change with the page's."""
        (clone / "deploy").mkdir(parents=True)
        for file in (ROOT / "deploy").iterdir():
            (clone / "deploy" / file.name).write_text(self._with_free_ports(file.read_text()))
        for entry in ROOT.iterdir():
            if entry.name != "deploy":
                (clone / entry.name).symlink_to(entry)

    def _environment(self, home: Path) -> dict[str, str]:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("AWS_", "SNIFFGATE_", "XDG_"))
        }
        hosts = [TOOLS / "hosts/python/bin", TOOLS / "hosts/wrangler/node_modules/.bin"]
        return {
            "CARGO_HOME": str(Path.home() / ".cargo"),
            "RUSTUP_HOME": str(Path.home() / ".rustup"),
            **inherited,
            **OFFLINE,
            "HOME": str(home),
            "PATH": os.pathsep.join(map(str, [home / "bin", os.environ["PATH"], *hosts])),
            # A page that names no port must not get the real 8080.
            "SNIFFGATE_LISTEN": self._ports["8080"],
            "CARGO_TARGET_DIR": str(ROOT / "target/guides"),
            "CARGO_PROFILE_DEV_DEBUG": "false",
        }
