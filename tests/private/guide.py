"""The set-up of docs/private-files.md, made from the page's own blocks."""

import contextlib
import os
import subprocess
import sys

import requests

from tests.guides.pages import blocks, commands
from tests.uploads.programs import SNIFFGATE
from tools import lab

BLOCKS = blocks(lab.ROOT / "docs/private-files.md")
CONFIG, BUCKET_ROUTE = (block.text for block in BLOCKS if block.language == "toml")
COMMANDS = [
    command.text for block in BLOCKS if block.language == "console" for command in commands(block.text)
]

# The guides' own test builds the same crates there.
CARGO = {"CARGO_TARGET_DIR": str(lab.ROOT / "target/guides"), "CARGO_PROFILE_DEV_DEBUG": "false"}


def run(home, *argv):
    done = subprocess.run(argv, cwd=home, env=os.environ | CARGO, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def type_command(home, words, *changes):
    """Runs the page's command that has these words, with each pair of `changes` made to it."""
    (command,) = (command for command in COMMANDS if words in command)
    for old, new in changes:
        command = command.replace(old, new)
    run(home, "bash", "-c", command)


def save(home, *names):
    for name in names:
        (text,) = (block.text for block in BLOCKS if block.file_name == name)
        (home / name).write_text(text)


@contextlib.contextmanager
def django(home):
    """Gives the application's address. Its users are ann, whose id is 1, and bob."""
    type_command(home, "startproject")
    type_command(home, ">> app/settings.py")
    save(home, "app/files.py", "app/urls.py")
    type_command(home, "migrate")
    for user in ("ann", "bob"):
        type_command(home, "createsuperuser", ("ann", user))
    port = lab.free_port()
    with lab.Server(
        [sys.executable, home / "manage.py", "runserver", "--noreload", str(port)], port
    ) as server:
        yield server.address


def log_in(site, user):
    session, url = requests.Session(), f"{site}/admin/login/"
    token = session.get(url).cookies["csrftoken"]
    form = {"username": user, "password": "secret", "csrfmiddlewaretoken": token}
    assert session.post(url, form, allow_redirects=False).status_code == 302
    return session


@contextlib.contextmanager
def proxy(home, config):
    """Gives the proxy's URL."""
    port = lab.free_port()
    file = home / f"{port}.toml"
    file.write_text(config)
    with lab.Server(
        [SNIFFGATE, "serve", "--listen", str(port), "--workers", "2", "--config", file], port
    ) as server:
        yield f"http://{server.address}"
        assert "the origin failed" not in server.output()
