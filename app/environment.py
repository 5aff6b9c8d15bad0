"""What comes from the environment: only what is needed before, or without, the database."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from app.errors import SetupError

_NEEDED_FOR_S3 = ("ENDPOINT", "BUCKET", "ACCESS_KEY_ID", "SECRET_ACCESS_KEY")


class Bucket(NamedTuple):
    endpoint: str
    name: str
    """May go on with a slash and a prefix."""
    access_key_id: str
    secret_access_key: str
    region: str
    in_host_name: bool

    @classmethod
    def read(cls, variables: Mapping[str, str]) -> Self | None:
        """All four are required. Left to itself, an S3 client would turn to Amazon, and to a metadata service."""
        given = {name: variables.get(f"LOBSTER_S3_{name}", "").strip() for name in _NEEDED_FOR_S3}
        if not any(given.values()):
            return None
        if missing := [f"LOBSTER_S3_{name}" for name, value in given.items() if not value]:
            raise SetupError(f"To keep blobs in S3, also set {', '.join(missing)}.")
        endpoint, name, key_id, secret = given.values()
        if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?", endpoint, re.ASCII):
            raise SetupError("LOBSTER_S3_ENDPOINT must be like https://host:9000, with no path.")
        if not re.fullmatch(r"[\w.-]+(/[\w.-]+)*/?", name, re.ASCII):
            raise SetupError("LOBSTER_S3_BUCKET must be a bucket's name, or that, a slash and a prefix.")
        if (style := variables.get("LOBSTER_S3_STYLE") or "path") not in ("path", "host"):
            raise SetupError("LOBSTER_S3_STYLE must be `path` or `host`.")
        region = variables.get("LOBSTER_S3_REGION") or "us-east-1"
        return cls(endpoint.rstrip("/"), name.rstrip("/"), key_id, secret, region, style == "host")


class Environment(NamedTuple):
    data_dir: Path
    master_key_file: Path
    database_url: str | None = None
    admin_password: str | None = None
    bucket: Bucket | None = None
    metrics_token: str | None = None

    @classmethod
    def read(cls, variables: Mapping[str, str] = os.environ) -> Self:
        def path(name: str, default: Path) -> Path:
            return Path(variables.get(name) or default).expanduser().absolute()

        data_dir = path("LOBSTER_DATA_DIR", path("XDG_DATA_HOME", Path("~/.local/share")) / "lobster")
        return cls(
            data_dir,
            path("LOBSTER_MASTER_KEY_FILE", data_dir / "keys" / "master.key"),
            variables.get("LOBSTER_DATABASE_URL") or None,
            variables.get("LOBSTER_ADMIN_PASSWORD") or None,
            Bucket.read(variables),
            variables.get("LOBSTER_METRICS_TOKEN") or None,
        )

    def secrets(self) -> list[str]:
        """What must not appear in an agent's output."""
        password = unquote(urlsplit(self.database_url or "").password or "")
        return [
            str(self.data_dir),
            str(self.master_key_file),
            self.database_url or "",
            password,
            self.admin_password or "",
            self.bucket.secret_access_key if self.bucket else "",
            self.metrics_token or "",
        ]

    @property
    def blob_dir(self) -> Path:
        return self.data_dir / "blobs"

    @property
    def checkpoint_dir(self) -> Path:
        return self.data_dir / "checkpoints"
