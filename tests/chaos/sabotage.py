"""Deliberately broken builds, which show that the checker can fail. Each is a copy of the source with a few edits."""

import compileall
import shutil
from pathlib import Path

SOURCE = Path(__file__).parents[2]

SABOTAGES = {
    "text-before-commit": [
        (
            "app/runtime/draft.py",
            "        self._written += parts\n",
            "        self._written += parts\n"
            "        for listener in tuple(self._stream.listeners):\n"
            "            listener([Piece(self._call.id, self._call.version, 0, merged(self._written), None)])\n",
        ),
        ("app/runtime/draft.py", "_INTERVAL_S = 0.05", "_INTERVAL_S = 0.5"),
    ],
    "effect-again": [("domain/thread/runs.py", "*effects.unknown_results(thread.turn), ", "")],
}


def edited(name):
    """The new text of each file that it changes."""
    texts = {}
    for path, old, new in SABOTAGES[name]:
        text = texts.get(path) or (SOURCE / path).read_text()
        assert text.count(old) == 1, f"The sabotage {name} no longer fits {path}."
        texts[path] = text.replace(old, new)
    return texts


def build(name, folder):
    """Returns the variables that make a node run the broken copy."""
    for package in "app", "domain", "migrations", "projections":
        shutil.copytree(SOURCE / package, folder / package, ignore=shutil.ignore_patterns("node_modules"))
    for path, text in edited(name).items():
        (folder / path).write_text(text)
    compileall.compile_dir(folder, quiet=1)
    return {"PYTHONPATH": str(folder)}
