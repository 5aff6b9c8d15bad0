import asyncio
import os
import socket
import subprocess
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest

from app.sandbox import command
from app.sandbox.limits import Limits
from app.sandbox.process import execute
from app.sandbox.sandbox import Sandbox
from domain.errors import Refusal, Unavailable
from tests.support.sandbox import Lingerer
from tests.support.waiting import eventually

SMALL = Limits(memory_bytes=200 << 20, processes=12, printed_bytes=4096, output_bytes=1 << 20, output_files=3)


async def run(code, files=None, limits=SMALL):
    return await execute(code, files or {}, limits)


def open_descriptors():
    return len(list(Path("/proc/self/fd").iterdir()))


async def test_a_program_reads_its_files_and_leaves_outputs():
    code = "import os, shutil; os.mkdir('图'); shutil.copy('/workspace/-销售 1.csv', '图/a'); print(__name__, '好')"
    outcome = await run(code, {"/workspace/-销售 1.csv": b"1,2"})
    assert outcome == (None, "__main__ 好\n", "", {"图/a": b"1,2"})


async def test_it_can_start_python_and_use_a_pool():
    code = """
import multiprocessing, subprocess
def twice(n): return 2 * n
with multiprocessing.Pool(2) as pool: print(pool.map(twice, [1, 2]))
subprocess.run(["python", "-c", "import docx; print('child')"])
exit()"""
    assert await run(code, limits=Limits()) == (None, "[2, 4]\nchild\n", "", {})


@pytest.mark.parametrize("path", ["/workspace/a", "/workspace/b", "/b", "/dev/b", "/code/main.py"])
async def test_only_its_scratch_and_outputs_can_be_written(path):
    assert "Read-only file system" in (await run(f"open({path!r}, 'w')", {"/workspace/a": b""})).stderr


async def test_it_sees_no_file_variable_descriptor_or_port_of_the_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("MARKER", "zanzibar")
    (marker := tmp_path / "marker").write_text("zanzibar")
    with socket.create_server(("127.0.0.1", 0)) as listener, marker.open() as held:
        os.set_inheritable(held.fileno(), True)
        code = f"""
import os, socket
print(os.path.exists({str(marker)!r}), "MARKER" in os.environ, len(os.listdir("/proc/self/fd")))
socket.create_connection({listener.getsockname()})"""
        outcome = await run(code)
    assert outcome.stdout == "False False 4\n" and "ConnectionRefusedError" in outcome.stderr


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("x = 1 / 0", 'File "/code/main.py", line 2'),
        ("x = (", "SyntaxError"),
        ("bytearray(300 << 20)", "MemoryError"),
        ("import os, time\nos.fork(); os.fork(); x = b'x' * (80 << 20); time.sleep(30)", "MB of memory"),
        ("import os, time\nfor _ in range(20): os.fork() or time.sleep(30) or os._exit(0)", "BlockingIOError"),
        ("for _ in range(10**6): print('x' * 99)", "printed more than 4 KB"),
        ("open('big', 'wb').write(bytes(2 << 20))", "No space left"),
    ],
)
async def test_a_failure_or_a_limit_is_explained_and_saves_nothing(code, told):
    outcome = await run("open('early', 'w').close()\n" + code)
    assert told in outcome.failure + outcome.stderr
    assert outcome.outputs == {} and len(outcome.stdout) <= SMALL.printed_bytes


@pytest.mark.parametrize(
    ("code", "refusal"),
    [
        ("for n in 'abcd': open(n, 'w')", "code.too_many_outputs"),
        ("import os; os.makedirs('a/' * 20)", "code.too_many_outputs"),
        ("open('sparse', 'w').truncate(50 << 20)", "code.outputs_too_large"),
    ],
)
async def test_outputs_are_bounded(code, refusal):
    with pytest.raises(Refusal) as raised:
        await run(code)
    assert raised.value.code == refusal


async def test_links_and_pipes_among_the_outputs_are_passed_over(tmp_path):
    (marker := tmp_path / "marker").write_text("zanzibar")
    code = f"""
import os
os.symlink({str(marker)!r}, "file"); os.symlink({str(tmp_path)!r}, "folder"); os.mkfifo("pipe")
open(b"\\xff", "w").write("kept")"""
    assert (await run(code)).outputs == {"\ufffd": b"kept"}


async def test_nothing_outlives_a_program_or_its_cancellation():
    descriptors, lingerer = open_descriptors(), Lingerer()
    assert (await run(lingerer.start)).failure is None
    await asyncio.to_thread(eventually, lambda: not lingerer.alive())
    running = asyncio.create_task(run(lingerer.start + ".wait()"))
    await asyncio.to_thread(eventually, lingerer.alive)
    running.cancel()
    await asyncio.to_thread(eventually, lambda: not lingerer.alive())
    await asyncio.to_thread(eventually, lambda: open_descriptors() <= descriptors)


async def test_those_who_wait_for_a_place_have_loaded_nothing(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    sandbox, loading, may_load = Sandbox([]), [], asyncio.Event()

    async def files():
        loading.append(True)
        await may_load.wait()
        return {}

    await sandbox.check()
    runs = asyncio.gather(*(sandbox.run("print(1)", files) for _ in range(5)))
    await asyncio.sleep(0)
    assert len(loading) == 2
    may_load.set()
    assert [outcome.stdout for outcome in await runs] == ["1\n"] * 5


async def test_after_a_failed_self_test_nothing_runs_until_one_passes(monkeypatch):
    sandbox = Sandbox([])
    with monkeypatch.context() as patch:
        patch.setattr(command.shutil, "which", lambda *_, **__: None)
        with pytest.raises(Unavailable):
            await sandbox.run("", None)
    assert "Install bubblewrap" in sandbox.fault
    await sandbox.check(again=True)
    assert sandbox.fault is None


async def test_the_self_test_fails_if_programs_could_read_the_data_folder():
    await (sandbox := Sandbox([Path(sysconfig.get_path("purelib"), "data")])).check()
    assert "Move it out of" in sandbox.fault


async def test_nothing_runs_if_the_data_folder_is_a_link_into_a_shared_one(tmp_path):
    (link := tmp_path / "data").symlink_to(sysconfig.get_path("purelib"))
    with pytest.raises(Unavailable):
        await (sandbox := Sandbox([link])).run("", None)
    assert "Move it out of" in sandbox.fault


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests are already run by an ordinary user")
def test_it_works_for_an_ordinary_user():
    bubblewrap, project = command._program("bwrap", ""), str(Path(__file__).parents[2])
    outer, leave = (words := command._leaving_root(bubblewrap))[:-6], words[-6:]
    code = "import asyncio; from app.sandbox.sandbox import *; asyncio.run((s := Sandbox([])).check()); print(s.fault)"
    shown = ["--ro-bind", project, project, "--chdir", project]
    shown += ["--setenv", "PYTHONPATH", sysconfig.get_path("purelib")]
    done = subprocess.run([*outer, *shown, *leave, command._PYTHON, "-c", code], capture_output=True, text=True)
    assert done.stdout == "None\n", done.stderr


@pytest.mark.skipif(
    not (find_spec("matplotlib") and any(Path("/usr/share/fonts").rglob("NotoSansCJK*"))),
    reason="needs the extra `analysis` and Noto's CJK font",
)
async def test_a_chart_has_a_glyph_for_each_chinese_label():
    code = "import pandas; pandas.Series({'一月': -1, '二月': 2}).plot.bar(title='销售额').figure.savefig('图.png')"
    outcome = await run(code, limits=Limits())
    assert "Glyph" not in outcome.stderr and outcome.outputs["图.png"].startswith(b"\x89PNG"), outcome.stderr
