"""Checks what the cluster itself has on record: its log, its views and the nodes' output."""

import re

from projections import SEARCH
from tests.support.postgres import query
from tests.support.search import indexed
from tests.support.waiting import eventually

_FAILED_REQUEST = re.compile('"status":(500|null)')
"""Where a node gives no status, uvicorn sends 500."""
_CAUGHT_UP = "select position = (select max(notification_id) from events) from projectors where name = %s"


def findings(cluster):
    node = cluster.nodes[0]
    if failed := sum(len(_FAILED_REQUEST.findall(one.output)) for one in cluster.nodes):  # the client may have left
        yield f"Requests were answered with 500: {failed}"
    if (verified := node.run("verify", "--views")).returncode:
        yield f"The log or a view does not verify: {(verified.stdout + verified.stderr)[-2000:]}"
    live = _search_index(cluster.database_url)  # which `verify` leaves out
    if (rebuilt := node.run("rebuild")).returncode or _search_index(cluster.database_url) != live:
        yield f"The search index is not what a rebuild gives. {rebuilt.stderr[-2000:]}"


def _search_index(url):
    eventually(lambda: query(url, _CAUGHT_UP, SEARCH.name) == [(True,)])
    return indexed(url)
