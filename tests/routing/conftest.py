"""These tests share two nodes of their own, since a fallback or a quota would reach other tests."""

from contextlib import ExitStack, closing
from uuid import uuid4

import pytest

from tests.support.model import ScriptedModel
from tests.support.postgres import new_database
from tests.support.server import Client, Server


@pytest.fixture(scope="package")
def server(cluster, tmp_path_factory):
    with new_database(cluster) as url, Server(tmp_path_factory.mktemp("data"), url) as server:
        yield server


@pytest.fixture(scope="package")
def auditor(server):
    return server.new_account("auditor")


@pytest.fixture(scope="package")
def second_node(server):
    with Server(server.data_dir, server.database_url) as second:
        yield second


@pytest.fixture
def elsewhere(second_node, user):
    """The same person, on the other node."""
    return Client(second_node, user.token)


@pytest.fixture
def department(server, user):
    """The user is in a department below this one, so its models and quotas are this test's alone."""
    top = server.admin.create("/admin/departments", name=uuid4().hex)
    own = server.admin.create("/admin/departments", name=uuid4().hex, parent_id=top)
    server.admin.ok("PATCH", f"/admin/users/{user.id}", json={"department_id": own})
    return top


@pytest.fixture
def add_model(server, department):
    with ExitStack() as stack:

        def add(**fields):
            model = stack.enter_context(closing(ScriptedModel()))
            model.id = server.new_model(model, **{"department_id": department} | fields)
            return model

        yield add
