import asyncio
import http.client
import json
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from conftest import serving
from test_released import FORMAT_1

from mrctl_jax.web.app import MAX_BODY_BYTES, MAX_TEXTS, MAX_WAITING
from mrctl_jax.web.batcher import Batcher

MR = "area[riverside], name[Juniper], eatType[pub]"


def post(url, path, rows):
    return requests.post(url + path, json=rows, timeout=120)


def test_the_service_answers_as_the_commands_do(url, mrctl, write):
    [generated] = post(url, "/generate", [{"mr": MR, "n": 2, "focus": "name"}]).json()
    assert [generated] == mrctl("generate", "--format=jsonl", "-n2", "--focus=name", MR).rows
    rows = [{"mr": MR, "text": generated["text"]}, {"mr": MR, "output": "Juniper is a pub."}]
    checked = mrctl("check", "--format=jsonl", "--input", write("rows.json", json.dumps(rows))).rows
    assert post(url, "/check", rows).json() == checked
    assert post(url, "/check", [rows[0] | {"ignore_order": True}]).json()[0]["ok"]


def test_a_bad_row_gets_its_own_error(url):
    bad = [
        {"mr": "name[A], colour[red]"},
        {"mr": 7},
        None,
        {"mr": MR, "n": 0},
        {"mr": "name[\ud800"},
    ]
    first, *errors, last = post(url, "/generate", [{"mr": MR}, *bad, MR]).json()
    assert first == last and first["verified"]
    assert [row.keys() for row in errors] == [{"mr", "error"}] * len(bad)
    long, no_text = post(url, "/check", [{"mr": MR, "text": "so " * 200}, {"mr": MR}]).json()
    assert "longer than" in long["error"] and "text" in no_text["error"]


def test_concurrent_clients_each_get_their_own_answer(url):
    def ask(i):
        return post(url, "/generate", [{"mr": f"name[Place {i}.], food[Thai]"}]).json()[0]["text"]

    with ThreadPoolExecutor(32) as pool:
        assert all(f"Place {i}." in text for i, text in enumerate(pool.map(ask, range(200))))


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("{", 400, "not valid JSON"),
        ("[" * 100_000, 400, "not valid JSON"),
        ('{"mr": "name[A]"}', 400, "a list of rows"),
        (json.dumps([MR] * (MAX_TEXTS + 1)), 413, "at most 1,000 texts"),
        (json.dumps([{"mr": MR, "n": 100}] * 11), 413, "at most 1,000 texts"),
        (iter([b" " * MAX_BODY_BYTES, b"[]"]), 413, "2,097,152 bytes"),
    ],
    ids=range(6),
)
def test_an_unusable_request_is_refused(url, body, status, message):
    response = requests.post(f"{url}/generate", data=body, timeout=10)
    assert response.status_code == status and message in response.json()["detail"]


def test_a_huge_body_is_refused_before_it_is_sent(url):
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=10)
    connection.request("POST", "/check", headers={"Content-Length": str(10**10)})
    assert connection.getresponse().status == 413
    connection.close()


def test_overload_is_refused_and_the_rest_is_served(shipped, monkeypatch):
    release, generate = threading.Event(), shipped.wordings_many
    monkeypatch.setattr(
        shipped, "wordings_many", lambda *a, **k: release.wait() and generate(*a, **k)
    )

    def ask(address):
        response = post(address, "/generate", [MR] * MAX_TEXTS)
        release.set()
        return response.status_code

    with serving(shipped) as address, ThreadPoolExecutor(9) as pool:
        room = MAX_WAITING // MAX_TEXTS
        assert sorted(pool.map(ask, [address] * (room + 1))) == [200] * room + [503]
        assert ask(address) == 200


def test_waiting_requests_are_one_batch_and_a_crash_fails_only_its_own():
    batches = []

    def work(rows):
        batches.append(rows)
        return [1 / row for row in rows]

    async def ask():
        batcher = Batcher(work, room=3)
        asked = (batcher.submit([row], 1) for row in (1, 0, 4))
        return await asyncio.gather(*asked, return_exceptions=True)

    one, crashed, quarter = asyncio.run(ask())
    assert (one, type(crashed), quarter, batches[0]) == ([1], ZeroDivisionError, [0.25], [1, 0, 4])


def test_it_describes_itself_and_serves_no_other_file(url):
    schema = requests.get(f"{url}/schema", timeout=10).json()
    assert {"name", "food"} < {attribute["name"] for attribute in schema["attributes"]}
    paths = requests.get(f"{url}/openapi.json", timeout=10).json()["paths"]
    assert "ignore_order" in json.dumps(paths["/check"])
    for path in ("/%2e%2e/app.py", "/..%2fapp.py", "/docs"):
        assert requests.get(url + path, timeout=10).status_code == 404
    named = requests.post(f"{url}/rows", data=__file__, timeout=10)
    assert named.json() == {
        "detail": "the file has no column named mr, nor a column for each attribute"
    }


def test_a_port_that_is_taken_is_refused(mrctl):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert mrctl("serve", "--port", taken.getsockname()[1]).refused("cannot listen")


def test_the_command_serves_on_loopback_and_finishes_its_requests_on_sigterm():
    command = [sys.executable, "-m", "mrctl_jax", "serve", "--model", FORMAT_1, "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if "Ready" in line).split()[-1]
            assert address.startswith("http://127.0.0.1:")
            body = json.dumps(["name[Ash Way], dogs[no]"] * 500).encode()
            connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)
            connection.request("POST", "/generate", body[:9], {"Content-Length": str(len(body))})
            assert requests.get(f"{address}/health", timeout=10).json() == {"status": "ready"}
            server.send_signal(signal.SIGTERM)
            with pytest.raises(subprocess.TimeoutExpired):
                server.wait(timeout=1)
            connection.send(body[9:])
            assert [row["verified"] for row in json.load(connection.getresponse())] == [True] * 500
            assert server.wait(timeout=30) in (0, -signal.SIGTERM)
        finally:
            server.kill()
