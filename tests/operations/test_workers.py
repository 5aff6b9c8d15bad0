import os
import re
import signal
import socket
from contextlib import suppress

from tests.support.server import Client, Server
from tests.support.waiting import eventually


def is_free(port):
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True


def test_workers_share_a_port_are_replaced_and_end_with_their_supervisor(tmp_path, database):
    def metric(name):
        text = Client(server, "t").get(server.url + "/metrics").text
        return sum(float(line.split()[-1]) for line in text.splitlines() if line.startswith(name))

    def pids():
        return [int(pid) for pid in re.findall(r'"pid":(\d+),"event":"worker.started"', server.output)]

    options, variables = ["--workers", "2"], {"LOBSTER_METRICS_TOKEN": "t"}
    with Server(tmp_path, database, None, options, variables) as server:
        eventually(lambda: metric("lobster_nodes") == 2 and len(pids()) == 2)
        for frozen in pids():
            os.kill(frozen, signal.SIGSTOP)
            assert Client(server).get("/nothing").status_code == 404
            os.kill(frozen, signal.SIGCONT)
        eventually(lambda: metric("lobster_requests_total") == 2)

        os.kill(pids()[0], signal.SIGKILL)
        eventually(lambda: len(pids()) == 3 and metric("lobster_nodes") == 2)
        assert server.output.count("one-time link") == 1
        assert server.stop() == 0

        server.start().kill()
        eventually(lambda: is_free(server.port))


def test_workers_that_cannot_start_say_why_once(tmp_path):
    refused = Server(tmp_path, f"postgresql:///x?host={tmp_path}").run("serve", "--port", "0", "--workers", "3")
    assert (refused.returncode, refused.stderr.count("cannot be reached"), "Traceback" in refused.stderr) == (
        1,
        1,
        False,
    )
