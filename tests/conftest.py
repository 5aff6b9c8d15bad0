"""`server` is shared by all tests of a process. A test that changes settings or does damage takes `own_server`."""

from contextlib import closing

import pytest

from app.database.private_postgres import PrivatePostgres
from app.environment import Environment
from app.node import open_node
from tests.support.model import ScriptedModel
from tests.support.postgres import new_database
from tests.support.server import Server


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with closing(PrivatePostgres(tmp_path_factory.mktemp("cluster"))) as postgres:
        yield postgres.open()


@pytest.fixture
def database(cluster):
    with new_database(cluster) as url:
        yield url


@pytest.fixture
def environment(tmp_path, database):
    return Environment.read({"LOBSTER_DATA_DIR": str(tmp_path), "LOBSTER_DATABASE_URL": database})


@pytest.fixture
async def node(environment):
    async with open_node(environment) as node:
        yield node


@pytest.fixture
async def other_node(node, environment):
    async with open_node(environment) as other:
        yield other


@pytest.fixture(scope="session")
def shared_server(cluster, tmp_path_factory):
    with new_database(cluster) as url, Server(tmp_path_factory.mktemp("data"), url) as server:
        server.configure(max_runs_per_user_per_minute=10_000)
        yield server


@pytest.fixture
def server(shared_server):
    """Models that a test leaves behind would be the next test's fallback, or write its titles."""
    yield shared_server
    for model in shared_server.admin.all("/admin/models"):
        shared_server.admin.delete(f"/admin/models/{model['id']}")


@pytest.fixture
def own_server(tmp_path, database):
    with Server(tmp_path, database) as server:
        yield server


@pytest.fixture
def model():
    with closing(ScriptedModel()) as model:
        yield model
    assert model.faults == []


@pytest.fixture
def user(server):
    return server.new_account()


@pytest.fixture(scope="session")
def auditor(shared_server):
    return shared_server.new_account("auditor")


@pytest.fixture
def thread(server, user, model):
    return user.create("/threads", model_id=server.new_model(model))
