"""Converts older formats with LibreOffice. The worker's limits, and its clearing up, cover that process too."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from app.content.reading import refusals
from domain.errors import Invalid

_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
  <prop oor:name="DisableMacrosExecution"><value>true</value></prop>
  <prop oor:name="DisableActiveContent"><value>true</value></prop>
  <prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
</item>
</oor:items>"""


def find_program() -> str | None:
    return shutil.which("soffice") or shutil.which("/Applications/LibreOffice.app/Contents/MacOS/soffice")


def convert(data: bytes, source: str, target: str) -> bytes:
    """`source` and `target` are file suffixes."""
    program = find_program()
    if program is None:
        raise Invalid(
            "file.needs_libreoffice",
            f"Reading this format needs LibreOffice on the server. Save the file as .{target} and upload that, "
            "or ask an admin to install LibreOffice.",
        )
    with tempfile.TemporaryDirectory() as scratch:
        profile, original = Path(scratch, "profile"), Path(scratch, f"file.{source}")
        (profile / "user").mkdir(parents=True)
        (profile / "user/registrymodifications.xcu").write_text(_SETTINGS)
        original.write_bytes(data)
        options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore", "--nolockcheck"]
        subprocess.run([program, *options, "--convert-to", target, "--outdir", scratch, original], check=False)
        if not (converted := original.with_suffix(f".{target}")).exists():
            raise refusals.damaged()
        return converted.read_bytes()
