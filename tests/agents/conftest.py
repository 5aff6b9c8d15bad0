from uuid import uuid4

import pytest

from tests.support.server import PASSWORD


@pytest.fixture
def model_id(server, model):
    return server.new_model(model)


@pytest.fixture
def department(server):
    return lambda **fields: server.admin.create("/admin/departments", name=uuid4().hex, **fields)


@pytest.fixture
def person(server):
    def make(**fields):
        server.admin.create("/admin/users", username=(name := uuid4().hex), password=PASSWORD, **fields)
        return server.sign_in(name)

    return make


@pytest.fixture
def role(server):
    def make(*permissions):
        server.admin.create("/admin/roles", name=(name := uuid4().hex), permissions=permissions)
        return name

    return make


@pytest.fixture
def agent():
    def make(owner, path="/agents", **fields):
        return owner.create(path, **{"name": uuid4().hex, "system_prompt": "You pay invoices."} | fields)

    return make
