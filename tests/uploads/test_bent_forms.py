"""However a form is bent, no framework sees a file that the check did not see.

Each bent form is sent with a picture, a page and a PDF in it. The rules allow pictures, and PDFs in the field
"cv". So a server that stores anything else has read the form otherwise than the check did.
For a longer run, set `BENT_FORMS_COUNT` and `BENT_FORMS_SEED`.
"""

import base64
import os
import quopri
import random

import pytest

from tests.uploads.bends import KNOWN, PIECES
from tests.uploads.files import PAGE, PDF, PNG
from tests.uploads.programs import FORM_SERVERS
from tests.uploads.senders import send_exactly

COUNT = int(os.environ.get("BENT_FORMS_COUNT", 300))
SEED = int(os.environ.get("BENT_FORMS_SEED", 1))

FIELD = '--{}\r\nContent-Disposition: form-data; name="text"\r\n\r\n{}'
ENCODERS = {"base64": base64.b64encode, "quoted-printable": quopri.encodestring}


def bent_forms(passed):
    """Every bend by itself, and then `COUNT` random mixtures. A form is given by the pieces that are bent.

    A mixture adds one bend to two forms that have `passed` so far. Most blind mixtures would be refused.
    """
    # The check may overlook a part only if it takes it for a field, so half of the forms start from one.
    like_a_field = {"filename": "", "label": "Content-Type: text/plain\r\n"}
    bends = [{piece: choice} for piece, choices in PIECES.items() for choice in choices[1:]]
    yield from [*KNOWN, *bends, *(like_a_field | bend for bend in bends)]
    chance = random.Random(SEED)
    for _ in range(COUNT):
        first, second = chance.sample(passed, 2)
        yield first | second | chance.choice([{}, like_a_field]) | chance.choice(bends)


def send(url, bends, content):
    form = {piece: choices[0] for piece, choices in PIECES.items()} | bends
    head = "{opening}{disposition}{name}{filename}\r\n{label}".format(**form)
    if encoding := form["transfer_encoding"]:
        head += f"Content-Transfer-Encoding: {encoding}\r\n"
        content = ENCODERS.get(encoding.lower().partition(";")[0], bytes)(content)
    body = head + form["head_end"] + content.decode("latin-1") + form["closing"]
    body = body.replace("{field}", FIELD.format("B", "value"))
    if outer := form["outer_boundary"]:
        form["boundary"] = form["boundary"].replace("=B", f"={outer}")
        body = FIELD.format(outer, f"\r\n{body}\r\n--{outer}--\r\n")
    labels = [("Content-Type", label) for label in (form["form_type"] + form["boundary"]).split("\n")]
    send_exactly(form["method"], url, labels, body.encode("latin-1"))


def is_allowed(file):
    if not file.name and not file.body:
        return True  # A file input that was left empty.
    # A bend can put a line break before the content. A PDF is still one then, but a PNG is not.
    start = (PDF[:5], b"\r\n" + PDF[:5]) if file.field == "cv" else PNG[:8]
    return (
        file.body.startswith(start)
        and "html" not in (file.label or "")
        and not (file.name or "").endswith(".html")
    )


@pytest.mark.parametrize("server", FORM_SERVERS, indirect=True)
def test_no_server_sees_a_file_that_the_check_did_not(server, proxy):
    pictures = {"allow": ["image/*"]}
    rules = {"protocol": "form", **pictures, "fields": {"cv": {"allow": ["application/pdf"]}}}
    if server.name == "formidable":
        rules["protocol"], rules["fields"]["file"] = "http", pictures
    url = proxy(server.address, rules) + "/upload"

    count, dangerous, passed, unseen = 0, 0, [], []
    for bends in bent_forms(passed):
        count += 1
        for content in (PAGE, PDF, PNG):
            send(url, bends, content)
        stored = server.take()
        unseen += [(bends, file._replace(body=file.body[:20])) for file in stored if not is_allowed(file)]
        if any(file.body in (PNG, PDF) for file in stored):
            passed.append(bends)

        send(server.url, bends, PAGE)
        dangerous += any(PAGE in body for body in server.take_bodies())

    print(f"{count} forms: {dangerous} store a page without the check, {len(passed)} a good file with it")
    assert not unseen, "\n".join(map(str, unseen))
    # Neither a server that can read no form, nor a check that refuses them all, may pass this test.
    assert dangerous > count / 10
    assert len(passed) > dangerous / 4
