"""The upload check between real clients and real servers. docs/contributing/testing.md says how to run it."""

import contextlib
import functools
import os
import subprocess

import pytest

from tests.uploads import programs, senders
from tools.browsers.chromium import Chromium

pytest.register_assert_rewrite("tests.uploads.files")

# No client may use the machine's proxy, or look for its cloud settings and credentials.
for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true", AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull
)


@pytest.fixture(scope="session")
def servers():
    """Gives the server of a name, which is started when it is first asked for."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda name: stack.enter_context(programs.application(name)))


@pytest.fixture
def server(request, servers):
    server = servers(request.param)
    server.take()
    return server


@pytest.fixture
def proxy():
    """Starts a proxy before an address, with these keys in `[route.upload]`, and gives its URL."""
    with contextlib.ExitStack() as stack:
        yield lambda upstream, rules, **tls: stack.enter_context(programs.proxy(upstream, rules, tls))


@pytest.fixture(scope="session")
def node():
    command = ["node", programs.HERE / "clients/node.mjs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield senders.Node(process)
        process.kill()


@pytest.fixture(scope="session")
def browser():
    with Chromium() as browser:
        yield browser


@pytest.fixture(params=senders.FORM_CLIENTS)
def send_form(request):
    """Runs a test with each client."""
    match request.param:
        case "node":
            return request.getfixturevalue("node").form
        case "chromium":
            return functools.partial(senders.chromium_form, request.getfixturevalue("browser"))
        case name:
            return getattr(senders, f"{name}_form")
