"""Real clients. Each upload gives its status, with any success as 200."""

import asyncio
import http.client
import io
import json
import os
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import aiohttp
import requests

FORM_CLIENTS = ["curl", "requests", "aiohttp", "node", "chromium"]


def outcome(status):
    return 200 if 200 <= int(status) < 300 else int(status)


def curl(url, body, *flags):
    """curl runs in a folder where the file `body` holds `body`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "body").write_bytes(body)
        command = ["curl", "-q", "-sS", "-o", os.devnull, "-w", "%{http_code}", url, *flags]
        return outcome(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, timeout=60).stdout)


def send_exactly(method, url, headers, body=b""):
    """For requests that no library would write. Gives the response. `headers` is a list of pairs."""
    address = urlsplit(url).netloc
    connection = http.client.HTTPConnection(address, timeout=60)
    connection.putrequest(method, url.partition(address)[2])
    for name, value in [*headers, ("Content-Length", len(body)), ("Connection", "close")]:
        connection.putheader(name, value)
    connection.endheaders(body)
    with connection.getresponse() as response:
        return response


# Each of these sends a form of `fields`, and then `file` in the field "file".


def curl_form(url, method, fields, file):
    flags = [flag for name, value in fields.items() for flag in ("--form-string", f"{name}={value}")]
    name = file.name.replace('"', '\\"')
    return curl(url, file.body, "-X", method, *flags, "-F", f'file=@body;filename="{name}";type={file.label}')


def requests_form(url, method, fields, file):
    files = {"file": (file.name, file.body, file.label)}
    return outcome(requests.request(method, url, data=fields, files=files, timeout=60).status_code)


def aiohttp_form(url, method, fields, file):
    async def send():
        form = aiohttp.FormData(fields)
        form.add_field("file", io.BytesIO(file.body), filename=file.name, content_type=file.label)
        async with aiohttp.request(method, url, data=form) as response:
            return outcome(response.status)

    return asyncio.run(send())


def chromium_form(browser, url, method, fields, file):
    script = urljoin(url, "/clients/submit.mjs")
    if browser.evaluate("location.href") != script:
        browser.visit(script)
    upload = json.dumps({"url": url, "method": method, "fields": fields, "file": file.as_json()})
    return outcome(
        browser.evaluate(f"import('{script}').then(({{ submit }}) => submit({upload})).catch(String)")
    )


class Node:
    """Node's `fetch` and tus-js-client, in a process that runs `clients/node.mjs`."""

    def __init__(self, process):
        self.process = process

    def form(self, url, method, fields, file):
        return self.call("submit", url=url, method=method, fields=fields, file=file.as_json())

    def tus(self, url, options, file):
        return self.call("tus", url=url, options=options, file=file.as_json())

    def call(self, client, **upload):
        print(json.dumps([client, upload]), file=self.process.stdin, flush=True)
        return outcome(self.process.stdout.readline())
