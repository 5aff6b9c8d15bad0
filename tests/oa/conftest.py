from contextlib import closing
from functools import partial

import pytest

from tests.support.tools import call_tool
from tests.support.webdav import PASSWORD, USERNAME, DavServer


@pytest.fixture
def dav(tmp_path):
    with closing(DavServer(tmp_path / "dav")) as dav:
        yield dav


@pytest.fixture
def oa(server, user, dav):
    """The document system, set up, with the user's account in it."""
    server.admin.ok("PATCH", "/admin/document-system", json={"url": dav.url})
    user.ok("PUT", "/oa/account", json={"url": dav.url, "username": USERNAME, "password": PASSWORD})
    yield dav
    server.admin.ok("PATCH", "/admin/document-system", json={"url": None})


@pytest.fixture
def call(user, thread, model):
    return partial(call_tool, user, thread, model)
