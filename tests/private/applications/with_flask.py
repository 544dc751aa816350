"""The three ways in which Flask applications leave a file to the server. The argument is the port."""

import os
import sys
from urllib.parse import quote

from flask import Flask, Response, abort, request, send_from_directory

FOLDER = os.environ["FOLDER"]
app = Flask(__name__)
app.config["USE_X_SENDFILE"] = True


@app.before_request
def check_login() -> None:
    if request.headers.get("Token") != "ann":
        abort(404)


@app.get("/download/<name>")
def download(name: str) -> Response:
    return send_from_directory(FOLDER, name)


@app.get("/renamed/<name>")
def renamed(name: str) -> Response:
    response = download(name)
    path = response.headers.pop("X-Sendfile")
    response.headers["X-Accel-Redirect"] = quote(path.replace(FOLDER, "/protected"))
    return response


@app.get("/by-hand/<name>")
def by_hand(name: str) -> Response:
    """It has Flask's default label, which is HTML."""
    return Response(headers={"X-Accel-Redirect": quote(f"/protected/{name}")})


app.run(port=int(sys.argv[1]))
