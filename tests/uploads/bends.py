"""The ways to bend a form that has one file and the boundary `B`."""

# The pieces of a form, in their order. The first of each list is the usual one, and the others are bends.
# fmt: off
PIECES = {
    "method": ["POST", "PUT", "PATCH"],
    # A line feed starts a second Content-Type.
    "form_type": [
        "multipart/form-data", "MULTIPART/Form-Data", "multipart/mixed", "multipart/related",
        "multipart/form-data ", "text/multipart", "multipart/form-data, text/plain",
        "application/json; multipart/form-data", "multipart/form-data; charset=utf-7",
        "application/json\nmultipart/form-data", "multipart/octet-stream",
    ],
    "boundary": [
        "; boundary=B", ";boundary=B", '; boundary="B"', "; BOUNDARY=B", "; boundary=B;", "; boundary = B",
        "; boundary=B; boundary=C", "; boundary=C; boundary=B", "; xboundary=B; boundary=C",
        '; x="; boundary=B;"; boundary=C', "; boundary=C; boundary*=utf-8''B", "; boundary=C; boundary*0=B",
        '; boundary="\\B"', '; boundary="B "', "; boundary=B,C", "; boundary=%42",
        "; charset=utf-8; boundary=B",
    ],
    # The whole form may stand in a field of an outer one, whose boundary some framework reads as `B`.
    "outer_boundary": [None, "C", "<B>", "B(x", "B=x", "B/x", "=B", "B x", "'B'", "B\\"],
    # What comes before the file's head. `{field}` stands for a plain field, with its boundary.
    "opening": [
        "--B\r\n", "\r\n--B\r\n", "preamble\r\n--B\r\n", "--B \r\n", "--B\n", "x--B\r\n", "",
        "--B--\r\n--B\r\n", "{field}\r\n--B\r\n", "{field}\n--B\n", "{field}--B\r\n", "{field}\r--B\r",
        "{field}\r\n--B\t\r\n", "{field}\r\n--Bx\r\n", "{field}\r\n--B--\r\n", "{field}\r\n--B--\r\n--B\r\n",
        "{field}\r\n--B\r\n\r\n", '--C\r\nContent-Disposition: form-data; name="text"\r\n\r\n\r\n--B\r\n',
    ],
    "disposition": [
        "Content-Disposition: form-data", "content-disposition:form-data", "CONTENT-DISPOSITION: FORM-DATA",
        "Content-Disposition : form-data", " Content-Disposition: form-data",
        "Content-Disposition:\tform-data", "Content-Disposition: attachment", "Content-Disposition: ",
        "Content-Disposition:\r\n form-data",
        'Content-Disposition: form-data; name="text"\r\nContent-Disposition: form-data',
        "X: y\r\nContent-Disposition: form-data", "X: y\nContent-Disposition: form-data",
        "X: y\rContent-Disposition: form-data", "X: \xff\r\nContent-Disposition: form-data",
    ],
    "name": [
        '; name="file"', "; name=file", "; NAME=file", '; name="cv"', "; name=cv", "; name='cv'", "",
        '; name="c\\v"', '; name="cv "', '; name="CV"', '; name="%63v"', '; name="fil\\e"', "; Name=cv",
        '; name="cv"; name="file"', '; name="file"; name="cv"', "; name=cv; name*=utf-8''file",
        "; name=file,x", "; name=cv/x", "; name=<cv>", '; name="<cv>"', '; name="+AGM-v"',
        "; name=cv; name*0=file", "; x-name=file; name=cv", "; x-name=file; name=text",
        '; x=" name=file "; name=cv', '; name="text; filename=a.png"', '; name="text\\"; filename="a.png"',
        '; name="text\\\\"', '; name="a name=file"', '; name="text filename=a.png"',
    ],
    "filename": [
        '; filename="a.png"', "; filename=a.png", ';filename="a.png"', '; FILENAME="a.png"', "", ";",
        '; filename=""', "; filename=", "; filename", '; filename = "a.png"', "; filename='a.png'",
        "; filename*=utf-8''a.png", "; filename*=a.png", "; filename=\"\"; filename*=UTF-8''%61.png",
        "; filename=a.png; filename*=utf-8''a.png", '; filename*0="a"; filename*1=".png"',
        "; filename*0*=utf-8''a.png", ';\r\n filename="a.png"', ';\n\tfilename="a.png"', ' filename="a.png"',
        ', filename="a.png"', '; filename="a.png', '; filename="a\\"', '; filename="a\\".png"',
        '; filename="a.html"', '; filename="a&#0046;html"', '; filename="a.ht\x01ml"',
        "; filename=a.html(.png", "; filename*=utf-7''a.+AGg-tml",
        "; filename*=utf-16le''a%00.%00h%00t%00m%00l%00", '; filename="a.ht\xe2\x80\x8bml"',
        '; filename="a.+AGg-tml"', '; filename="a?b=c&name=d.png"', '; filename=""; filename="a.png"',
        ';\x0bfilename="a.png"', ';\xc2\xa0filename="a.png"', '; x-filename="a.png"',
        '; filename="C:\\dir\\\xc3\xa9.png"', '; x="; filename=a.png"',
        '\r\nContent-Disposition: form-data; name="file"; filename="a.png"',
        '; filename="a.ht&shy;ml"', '; filename="a.html&nbsp"',
    ],
    "label": [
        "Content-Type: image/png\r\n", "", "content-type:application/octet-stream\r\n", "Content-Type:\r\n",
        "Content-Type: text/plain\r\n", "Content-Type: application/json\r\n", "Content-Type: text/html\r\n",
        "Content-Type: text/plain; charset=utf-16\r\n", "Content-Type: text/plain, text/html\r\n",
        "Content-Type: image/png\r\nContent-Type: text/html\r\n", "Content-Type:\r\n text/html\r\n",
        "Content-Type: text/html\r\nContent-Type: image/png\r\n", "Content-Type : text/html\r\n",
        "Content-Type: multipart/mixed; boundary=C\r\n", "Content-Length: 0\r\n",
    ],
    "transfer_encoding": [None, "binary", "8bit", "base64", "BASE64", "base64; x=y", "quoted-printable"],
    "head_end": ["\r\n", "\n", "\r", " \r\n", "\r\n\r\n"],
    "closing": [
        "\r\n--B--\r\n", "\r\n--B--", "\r\n--B--\r\nepilogue", "\n--B--\n", "\r\n--B\r\n", "", "--B--",
        "\r\n--B--\r\n\r\n--C--\r\n", "\r\n--B-- \r\n", "\r\n{field}\r\n--B--\r\n",
    ],
}
# fmt: on

# Mixtures that a framework reads in its own way, and that chance would seldom find.
KNOWN = [
    {"opening": "", "transfer_encoding": "base64", "closing": "\r\n{field}\r\n--B--\r\n"},
    {"form_type": "multipart/form-data; charset=utf-7", "name": '; name="+AGM-v"'},
    {"form_type": "multipart/form-data; charset=utf-7", "filename": '; filename="a.+AGg-tml"'},
    {
        "boundary": '; boundary="B%22"',
        "opening": '--B%22\r\nContent-Disposition: form-data; name="text"\r\n\r\n\r\n--B"\r\n',
        "closing": '\r\n--B"--\r\n--B%22--\r\n',
    },
]
