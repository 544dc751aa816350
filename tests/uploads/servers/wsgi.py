"""`wsgi.py django|flask PORT`: keeps every file of a form. See `Application` in programs.py."""

import logging
import sys

import flask
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, JsonResponse
from django.urls import path
from werkzeug.serving import make_server

stored = []


def store(field, name, label, file):
    stored.append({"field": field, "name": name, "label": label, "body": file.read().decode("latin-1")})


def take_stored():
    return [stored.pop(0) for _ in range(len(stored))]


def django_upload(request):
    # `request.FILES` is only filled for a POST. REST frameworks run the same parser for any method.
    _, form = request.parse_file_upload(request.META, request)
    for field, files in form.lists():
        for file in files:
            store(field, file.name, file.content_type, file)
    return HttpResponse()


urlpatterns = [
    path("upload", django_upload),
    path("stored", lambda _: JsonResponse(take_stored(), safe=False)),
]


def django_application():
    settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1"])
    return get_wsgi_application()


def flask_application():
    application = flask.Flask(__name__)
    application.add_url_rule("/stored", view_func=take_stored)

    @application.route("/upload", methods=["POST", "PUT", "PATCH"])
    def upload():
        for field, file in flask.request.files.items(multi=True):
            store(field, file.filename, file.content_type, file)
        return ""

    @application.route("/echo", methods=["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
    def echo():
        request = flask.request
        return {
            "line": f"{request.method} {request.full_path}",
            "headers": dict(request.headers),
            "body": request.get_data().decode("latin-1"),
        }

    return application


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    application = {"django": django_application, "flask": flask_application}[sys.argv[1]]()
    make_server("127.0.0.1", int(sys.argv[2]), application, threaded=True).serve_forever()
