"""A bundle's report: one HTML page with no script, link or outside resource, in which all text stays text."""

from collections.abc import Iterable
from html import escape
from typing import Any

from msgspec import json

from domain.evidence.bundle import BundledEvent, Manifest
from domain.evidence.statements import Checkpoint

_MAX_DEPTH = 8
_NOT_SHOWN = ("segments", "conversation_digest")  # the whole request is a file of the bundle

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>Evidence 证据</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
section { border-top: 1px solid #ccc } h2 { font-size: 1rem } small, dt, summary { color: #555; font-weight: normal }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 0 1rem; margin: .3rem 0 } dd { margin: 0 }
pre { font: inherit; margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: isolate }
</style>
<h1>Evidence 证据</h1>
<p>This page proves nothing by itself. Check the bundle that holds it with <code>lobster verify</code>.
<p lang="zh">本页面本身不构成证明。请用 <code>lobster verify</code> 校验其所在的证据包。
"""


def opening(manifest: Manifest, checkpoint: Checkpoint, *, erased: bool) -> str:
    facts = {
        "Thread 会话": manifest.thread_id,
        "Exported 导出时间": manifest.exported_at,
        "Events 事件数": manifest.version,
        "Checkpoint 检查点": f"{checkpoint.number}, {checkpoint.at}, {checkpoint.root}",
        "Content 内容": "Erased 已擦除" if erased else None,
        "Unavailable 无法读取": manifest.unavailable,
    }
    return _HEAD + _shown(facts)


def section(event: BundledEvent, attached: Iterable[str]) -> str:
    clear = json.decode(event.clear)
    content = {name: value for name, value in json.decode(event.sealed or "{}").items() if name not in _NOT_SHOWN}
    title = event.topic.rpartition(".")[0].replace(".", " ").capitalize()
    return (
        f"<section><h2>{event.version}. {escape(title)} <small>{escape(clear.pop('at'))}</small></h2>"
        f"{_shown(content | {'Attached 附件': list(attached)})}"
        f"<details><summary>Details 详情</summary>{_shown(clear | {'hash': event.hash})}</details></section>\n"
    )


def _shown(value: Any, depth: int = 0) -> str:
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        filled = ((name, one) for name, one in value.items() if one not in (None, "", [], {}))
        rows = "".join(f"<dt>{escape(name)}</dt><dd>{_shown(one, depth + 1)}</dd>" for name, one in filled)
        return f"<dl>{rows}</dl>"
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return "".join(_shown(one, depth + 1) for one in value)
    return f"<pre>{escape(str(value))}</pre>"
