import http.client
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from kernelalgebra.cli import main
from kernelalgebra.playground import app, workers


def send(address, path, body=None, **headers):
    """Always to the test's own server, whatever the headers say."""
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=120)) as connection:
        connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"} | headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def ask(address, job, **fields):
    status, text = send(address, f"/api/{job}", json.dumps(fields))
    return status, json.loads(text)


@pytest.mark.parametrize(("path", "body"), [("/", None), ("/api/verdict", '{"formula": "x*y"}')])
def test_other_origins_and_hosts_are_refused(address, path, body):
    port = urlsplit(address).port
    assert send(address, path, body, Origin=address.rstrip("/"))[0] == 200
    assert send(address, path, body, Host=f"localhost:{port}", Origin=f"http://localhost:{port}")[0] == 200
    for origin in ("http://example.invalid", "null", f"http://127.0.0.1:{port + 1}"):
        assert send(address, path, body, Origin=origin)[0] == 403
    for host in ("example.invalid", f"localhost.example.invalid:{port}"):
        assert send(address, path, body, Host=host, Origin=f"http://{host}")[0] == 400


def test_a_form_on_another_page_cannot_start_a_job(address):
    assert send(address, "/api/verdict", '{"formula": "x*y"}', **{"Content-Type": "text/plain"})[0] == 415


@pytest.mark.parametrize(
    ("job", "fields", "status", "message"),
    [
        ("nothing", {}, 404, "no job named"),
        ("verdict", {"formula": 3}, 400, "object of strings"),
        ("verdict", {"formula": "x*y", "rules": "summ"}, 422, "did you mean sum"),
        ("plots", {"saved": "{"}, 422, "not JSON"),
        ("curve", {"formula": "exp(x*y)"}, 422, "infinitely many"),
        ("curve", {"formula": "max(x, y)"}, 422, "invalid"),
        ("machine", {"formula": "dot(x, y)", "penalty": "0"}, 422, "C must be positive"),
        ("machine", {"formula": "exp(200*dot(x, y))", "penalty": "1"}, 422, "too large"),
    ],
)
def test_a_bad_request_is_told_why(address, job, fields, status, message):
    answer = ask(address, job, **fields)
    assert answer[0] == status and message in answer[1]["error"]


def test_a_job_that_never_ends_is_replaced_or_stopped(monkeypatch):
    monkeypatch.setitem(app.JOBS, "hang", time.sleep)
    with closing(workers.Workers(timeout=600)) as pool, ThreadPoolExecutor(1) as thread:
        run = pool.run
        monkeypatch.setattr(pool, "run", lambda slot, job, fields, _: run(slot, job, float(fields["seconds"])))
        client = app.create_app(pool).test_client
        stuck = thread.submit(client().post, "/api/hang", json={"slot": "a", "seconds": "600"})
        while "hang a" not in pool._running and not stuck.done():
            time.sleep(0.01)
        assert run("other", abs, -3) == 3 and not stuck.done()
        assert run("hang a", abs, -4) == 4
        assert stuck.result(60).status_code == 409
        pool.limit = 0.2
        stopped = client().post("/api/hang", json={"seconds": "600"})
        assert stopped.status_code == 504 and "stopped after 0.2 s" in stopped.json["error"]
        pool.limit = 60
        assert run("other", abs, -5) == 5


def test_a_port_in_use_is_named(capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit) as stop:
        main(["serve", "--port", str(taken.getsockname()[1])])
    assert stop.value.code == 2 and "is in use" in capsys.readouterr().err
