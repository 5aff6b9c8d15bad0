"""The build hook that compiles the web pages and puts them in the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildWeb(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        web = Path(self.root, "app", "web")
        npm = shutil.which("npm")
        if npm is None:
            raise SystemExit("Building Lobster needs Node.js 20.19 or newer. Install it, or install a wheel.")
        installed = web / "node_modules" / ".package-lock.json"
        if not installed.exists() or installed.stat().st_mtime < (web / "package-lock.json").stat().st_mtime:
            subprocess.run([npm, "ci"], cwd=web, check=True)
        subprocess.run([npm, "run", "build"], cwd=web, check=True)
        if version != "editable":
            build_data["force_include"][str(web / "dist")] = "app/web/dist"
