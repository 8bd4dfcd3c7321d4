"""The routes: static files, and one POST for each job."""

from __future__ import annotations

from concurrent.futures import CancelledError
from typing import Any

from flask import Flask, Response, abort, request
from pebble import ProcessExpired
from werkzeug.exceptions import HTTPException

from kernelalgebra.errors import KernelAlgebraError
from kernelalgebra.explain.formats.html import STYLE
from kernelalgebra.playground.jobs import JOBS
from kernelalgebra.playground.workers import Workers

MAX_REQUEST_BYTES = 4_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(workers: Workers) -> Flask:
    app = Flask(__name__)
    # Any other name for this machine may be a remote page's own, pointed here by its DNS.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]

    @app.before_request
    def refuse_other_origins() -> None:
        if request.origin not in (None, request.host_url.rstrip("/")):
            abort(403, "requests from other origins are refused")

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def report(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 500

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/derivation.css")
    def derivation_style() -> Response:
        return Response(STYLE, mimetype="text/css")

    @app.post("/api/<name>")
    def work(name: str) -> Any:
        if name not in JOBS:
            abort(404, f"there is no job named {name}")
        fields = request.get_json()
        if not isinstance(fields, dict) or not all(isinstance(value, str) for value in fields.values()):
            abort(400, "expected a JSON object of strings")
        try:
            return workers.run(f"{name} {fields.get('slot', id(fields))}", JOBS[name], fields, workers.timeout)
        except KernelAlgebraError as error:
            abort(422, str(error))
        except CancelledError:
            abort(409, "a newer request took this one's place")
        except TimeoutError:
            abort(504, f"this was stopped after {workers.limit:g} s: try a smaller formula")
        except ProcessExpired:
            abort(503, "the worker ended early, perhaps for lack of memory: try a smaller formula")

    return app
