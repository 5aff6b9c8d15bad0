from uuid import uuid4

import pytest

from tests.support.directory import OpenLdap


@pytest.fixture(scope="session")
def slapd(tmp_path_factory):
    with OpenLdap(tmp_path_factory.mktemp("slapd")) as slapd:
        yield slapd


@pytest.fixture
def add_provider(server):
    """Removes the providers afterwards, since every unknown name is tried at every directory."""
    paths = []

    def add(path, **fields):
        provider_id = server.admin.create(f"/admin/{path}", name=uuid4().hex, **fields)
        paths.append(f"/admin/{path}/{provider_id}")
        return provider_id

    yield add
    for path in paths:
        server.admin.delete(path)
