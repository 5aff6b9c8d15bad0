"""A real S3 server and a real nginx, on loopback."""

import grp
import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from tests.support.server import unused_port
from tests.support.waiting import eventually

DEPLOY = Path(__file__).parents[2] / "deploy"


@contextmanager
def _running(command, folder, stop):
    assert shutil.which(command[0]), f"{command[0]} is not installed. scripts/test installs it."
    with (
        (folder / "output").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield
        finally:
            stop(process)


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def seaweedfs(folder):
    """Yields the variables that name its bucket."""
    identity = {"name": "test", "credentials": [{"accessKey": "test", "secretKey": "hush"}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    with ExitStack() as held:
        ports = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}
    command = ["weed", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=16", "-volume.max=100", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    with _running(command + [f"-{name}={port}" for name, port in ports.items()], folder, subprocess.Popen.kill):
        endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        create = [
            "curl",
            "-sf",
            "--noproxy",
            "*",
            "--aws-sigv4",
            "aws:amz:us-east-1:s3",
            "-u",
            "test:hush",
            "-X",
            "PUT",
        ]
        eventually(
            lambda: _listens(ports["s3.port"]) and subprocess.run([*create, f"{endpoint}/files"]).returncode == 0
        )
        yield {
            "LOBSTER_S3_ENDPOINT": endpoint,
            "LOBSTER_S3_BUCKET": "files",
            "LOBSTER_S3_ACCESS_KEY_ID": "test",
            "LOBSTER_S3_SECRET_ACCESS_KEY": "hush",
        }


@contextmanager
def nginx(folder, *nodes):
    """The shipped configuration, with only its nodes, port and paths changed."""
    port, site = unused_port(), (DEPLOY / "nginx.conf").read_text()
    first, second = (line for line in site.splitlines(keepends=True) if "server 127.0.0.1:" in line)
    site = site.replace(first + second, "".join(first.replace(":8081 ", f":{node.port} ") for node in nodes))
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace("/etc/nginx/tls", str(folder)).replace("/var/log/nginx", str(folder))
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "scgi", "uwsgi"))
    user = f"user root {grp.getgrgid(0).gr_name};" if os.geteuid() == 0 else ""  # nobody else can enter the folder
    events = "events { worker_connections 1000; }"
    (folder / "nginx.conf").write_text(
        f"{user} daemon off; pid pid; {events} http {{ access_log off; {temporary} {site} }}"
    )
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout lobster.key -out lobster.crt"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    command = ["nginx", "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"]
    with _running(command, folder, subprocess.Popen.terminate):
        eventually(lambda: _listens(port))
        yield SimpleNamespace(url=f"https://127.0.0.1:{port}", access_log=folder / "lobster.log")
