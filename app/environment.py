"""What comes from the environment: only what is needed to reach the database and its keys."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit


class Environment(NamedTuple):
    data_dir: Path
    master_key_file: Path
    database_url: str | None = None
    admin_password: str | None = None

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
        ]

    @property
    def blob_dir(self) -> Path:
        return self.data_dir / "blobs"

    @property
    def checkpoint_dir(self) -> Path:
        return self.data_dir / "checkpoints"
