"""Functions for a worker to run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from domain.errors import RateLimited


def refuse():
    raise RateLimited("job.refused", "Not now.", 3)


def modules():
    return set(sys.modules)


def fork_server():
    return psutil.Process().parent().ppid()


def hang(report):
    """Leaves a temporary file and a child process, says where they are, and waits."""
    Path("plain.txt").write_text("private")
    child = subprocess.Popen(["sleep", "60"])
    Path(f"{report}.new").write_text(json.dumps({"folder": str(Path.cwd()), "pids": [os.getpid(), child.pid]}))
    Path(f"{report}.new").rename(report)
    child.wait()
