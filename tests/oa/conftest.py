from contextlib import closing

import pytest

from tests.support.webdav import DavServer


@pytest.fixture
def dav(tmp_path):
    with closing(DavServer(tmp_path / "dav")) as dav:
        yield dav
