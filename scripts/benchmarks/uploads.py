"""How long large uploads take to become readable, what another person's stream feels, and what many at once cost.

Run it from the repository's root, on Linux: `python -m scripts.benchmarks.uploads`.
"""
# mypy: allow-untyped-calls

import io
import random
import re
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import click
import xlsxwriter

from tests.support.model import ScriptedModel
from tests.support.server import Server

ROWS = 710_000
PAGES = 500
AT_ONCE = 12
TICK_S = 0.02


def workbook() -> bytes:
    """A ledger of about 50 MB. Its rows are written as XML, since a library would take minutes."""
    shell, whole, dice = io.BytesIO(), io.BytesIO(), random.Random(1)  # noqa: S311 - sample data
    with xlsxwriter.Workbook(shell, {"in_memory": True}) as book:
        sheet = book.add_worksheet("台账")
        sheet.write_number(0, 0, 0, book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write_column(1, 0, [f"供应商{number}" for number in range(5000)])

    def row(n: int) -> str:
        cells = [f'<c r="A{n}"><v>{n}</v></c><c r="B{n}" s="1"><v>{45000 + n % 700}</v></c>']
        cells += [f'<c r="{column}{n}" t="s"><v>{dice.randrange(5000)}</v></c>' for column in "CDE"]
        cells += [f'<c r="{column}{n}"><v>{dice.randrange(10**7) / 100}</v></c>' for column in "FGHIJ"]
        return f'<row r="{n}">{"".join(cells)}</row>'

    with ZipFile(shell) as source, ZipFile(whole, "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            xml = source.read(name).decode()
            if name.endswith("sheet1.xml"):
                head, _, tail = re.split("</?sheetData>", xml.replace("A1:A5001", f"A1:J{ROWS}"))
                xml = f"{head}<sheetData>{''.join(map(row, range(1, ROWS + 1)))}</sheetData>{tail}"
            target.writestr(name, xml)
    return whole.getvalue()


def pdf() -> bytes:
    lines = "".join(f"(Clause {line}: {'travel is paid back within thirty days. ' * 3})' " for line in range(50))
    content = f"BT /F 9 Tf 15 TL 30 820 Td {lines}ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{4 + page} 0 R" for page in range(PAGES))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {PAGES}/Kids[{kids}]>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        *[f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 3 0 R/Resources{font}>>"] * PAGES,
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


@contextmanager
def watching_a_stream(server: Any, model: Any) -> Iterator[None]:
    """Reports the longest silence in a reply whose model never pauses."""
    done = threading.Event()

    def reply() -> Iterator[str]:
        while not done.wait(TICK_S):
            yield "字"

    def listen() -> None:
        with person.sending(person.create("/threads"), "go") as frames:
            while not frames.until(lambda frames: len(frames.seen) > len(arrivals)).of("run_ended"):
                arrivals.append(time.perf_counter())

    person, arrivals = server.new_account(), list[float]()
    model.will(reply())
    (listener := threading.Thread(target=listen)).start()
    time.sleep(1)
    yield
    done.set()
    listener.join()
    click.echo(f"  longest gap in another stream: {max(b - a for a, b in pairwise(arrivals)) * 1000:.0f} ms")


def cpu_seconds_of_workers(server: Any) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    return (int(fields[15]) + int(fields[16])) / 100


def peak_megabytes(server: Any) -> int:
    return int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10


def upload(person: Any, name: str, data: bytes) -> None:
    thread = person.create("/threads")
    file = person.ok("POST", f"/threads/{thread}/files", files={"file": (name, data)}, timeout=600)
    person.ok("GET", f"/files/{file['id']}/text", params={"offset": file["characters"] - 100})


def main() -> None:
    files = {"ledger.xlsx": workbook(), "rules.pdf": pdf()}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, closing(ScriptedModel()) as model:
        server.new_model(model)
        person = server.new_account()
        for name, data in files.items():
            with watching_a_stream(server, model):
                began, cpu = time.perf_counter(), cpu_seconds_of_workers(server)
                upload(person, name, data)
                took, cpu = time.perf_counter() - began, cpu_seconds_of_workers(server) - cpu
                click.echo(f"{name}, {len(data) / 1e6:.1f} MB: readable in {took:.1f} s, {cpu:.1f} s of workers' CPU")

        text = b"one line of a long log\n" * 4_000_000
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(lambda _: upload(person, "log.txt", text), range(AT_ONCE)))
        click.echo(
            f"{AT_ONCE} uploads of {len(text) / 1e6:.0f} MB at once: the server peaks at {peak_megabytes(server)} MB"
        )


if __name__ == "__main__":
    main()
