"""The guide's snippets make links that the proxy accepts, also while its keys change."""

import secrets
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest
import requests

from tests.private import guide
from tests.uploads.programs import SNIFFGATE

NAMES = ["a b.txt", "a+b.txt", "100%.txt", "%2F%41.txt", "Ünï 日本語 😀.txt", "a&b=c#d?e;'f'.txt"]
KEY, OLD_KEY = " a key with spaces, and é, which count as written ", "0123456789abcdef" * 2
KEY_FILES = [
    f"{KEY}\n{OLD_KEY}\n",
    f"\ufeff{KEY}\r\n{OLD_KEY}\r\n",
    f"\n \t\n{KEY}\n\n",
    f"{KEY}\r{OLD_KEY}\r",
    KEY,
]


@pytest.fixture(scope="module", params=["python", "javascript", "rust", "sniffgate"])
def sign(request, tmp_path_factory):
    """Gives the link to a path, by the keys in a directory."""
    code = tmp_path_factory.mktemp("code")
    match request.param:
        case "python":
            guide.save(code, "link.py")
            argv = [sys.executable, code / "link.py"]
        case "javascript":
            guide.save(code, "link.mjs")
            argv = ["node", code / "link.mjs"]
        case "rust":
            guide.type_command(code, "cargo init")
            guide.save(code, "src/main.rs")
            guide.run(code, "cargo", "build")
            argv = [f"{guide.CARGO['CARGO_TARGET_DIR']}/debug/link"]
        case _:
            argv = [SNIFFGATE, "link", "--config", "sniffgate.toml"]
            return lambda home, path, *name: guide.run(
                home, *argv, path, *[f"--download={each}" for each in name]
            )
    return lambda home, *arguments: guide.run(home, *argv, *arguments)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "private").mkdir()
    for name in NAMES:
        (tmp_path / "private" / name).write_text(name)
    (tmp_path / "link.keys").write_text(f"{KEY}\n")
    guide.save(tmp_path, "sniffgate.toml")
    return tmp_path


@pytest.fixture
def site(home):
    with guide.proxy(home, guide.CONFIG) as url:
        yield url


def test_any_name_can_be_signed(home, site, sign):
    for name in NAMES:
        shown = requests.get(site + sign(home, f"/files/{name}"))
        assert (shown.content.decode(), shown.headers.get("Content-Disposition")) == (name, None)
        saved = requests.get(site + sign(home, f"/files/{name}", f"é {name}"))
        kind, _, saved_as = saved.headers["Content-Disposition"].partition("filename*=UTF-8''")
        assert (saved.content.decode(), kind.split(";")[0], unquote(saved_as)) == (
            name,
            "attachment",
            f"é {name}",
        )


def test_the_first_key_is_read_however_the_file_was_saved(home, site, sign, tmp_path_factory):
    # The proxy has that key alone, in a clean file.
    signer = tmp_path_factory.mktemp("signer")
    guide.save(signer, "sniffgate.toml")
    for text in KEY_FILES:
        (signer / "link.keys").write_bytes(text.encode())
        assert requests.get(site + sign(signer, f"/files/{NAMES[0]}")).status_code == 200, repr(text)


def test_keys_rotate_under_load_with_no_failed_request(home, site):
    guide.save(home, "link.py")
    keys, done = home / "link.keys", threading.Event()

    def new_link():
        return site + guide.run(home, sys.executable, "link.py", f"/files/{NAMES[0]}")

    def load():
        statuses = Counter()
        with requests.Session() as session:
            while not done.is_set():
                statuses[session.get(link).status_code] += 1
        return statuses

    def rename_into_place(text):
        (home / "next").write_text(text)
        (home / "next").replace(keys)

    link, old_key = new_link(), KEY
    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(load) for _ in range(4)]
        try:
            for write in (rename_into_place, keys.write_text) * 2:
                key, old_link = secrets.token_hex(32), link
                write(f"{key}\n{old_key}\n")
                # With no pause: the proxy may not have noticed the file yet.
                link, old_key = new_link(), key
                assert [requests.get(each).status_code for each in (link, old_link)] == [200, 200]
                time.sleep(0.2)
                write(f"{key}\n")
                deadline = time.monotonic() + 30
                while requests.get(old_link).status_code != 403:
                    assert time.monotonic() < deadline, "the old key is still good"
                    time.sleep(0.05)
        finally:
            done.set()
    statuses = sum((each.result() for each in loads), Counter())
    assert list(statuses) == [200] and statuses[200] > 50
