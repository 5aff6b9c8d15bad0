from contextlib import ExitStack, closing

import pytest

from tests.mcp.desk import Desk
from tests.mcp.office import Office


@pytest.fixture
def office():
    with closing(Office()) as office:
        yield office


@pytest.fixture
def new_desk(server, model, office):
    with ExitStack() as stack:
        yield lambda **fields: stack.enter_context(closing(Desk(server, model, **{"url": office.url} | fields)))
