"""Private files between a real application, store, caches and browser. It needs what .ci/install installs."""

import os

import pytest

from tests.private import guide

# No client may use the machine's proxy, or look for its cloud settings and credentials.
for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true", AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull
)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """The reader's directory, with the guide's file and key."""
    home = tmp_path_factory.mktemp("guide")
    guide.type_command(home, "mkdir")
    guide.type_command(home, "openssl rand")
    return home


@pytest.fixture(scope="session")
def config(home):
    """The guide's configuration, before its running application."""
    with guide.django(home) as address:
        yield guide.CONFIG.replace("127.0.0.1:3000", address)


@pytest.fixture(scope="session")
def site(home, config):
    with guide.proxy(home, config) as url:
        yield url


@pytest.fixture(scope="session")
def ann(site):
    return guide.log_in(site, "ann")


@pytest.fixture(scope="session")
def bob(site):
    return guide.log_in(site, "bob")
