"""The socket that a server listens on."""

import contextlib
import socket
from collections.abc import Iterator

from app.errors import SetupError


@contextlib.contextmanager
def bound(host: str, port: int) -> Iterator[socket.socket]:
    """Bound but not yet listening, so clients are refused, not left waiting, while the node starts."""
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with _reporting(host, port):
            listener.bind((host, port))
        yield listener


def listen(listener: socket.socket) -> None:
    with _reporting(*listener.getsockname()[:2]):
        listener.listen()  # two processes may both have bound the port


def url_of(host: str, listener: socket.socket) -> str:
    name, port = socket.gethostname() if host in ("0.0.0.0", "::") else host, listener.getsockname()[1]  # noqa: S104
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


@contextlib.contextmanager
def _reporting(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"Cannot listen on {host} port {port}: {error.strerror}. See --host and --port.") from None
