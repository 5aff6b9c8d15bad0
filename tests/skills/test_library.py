from uuid import uuid4

import pytest

from app.log.verify import Verifier
from domain.agents.skills import Scope, Shelf
from domain.configuration import Item
from domain.errors import NotFound
from domain.identity.departments import Department
from domain.identity.users import User
from tests.support.skills import manifest


def person(department_id=None):
    return Item(uuid4(), 1, User("someone", department_id=department_id))


def add(node, shelf, description, asset=b""):
    files = [("SKILL.md", manifest(description=description, body=description)), ("assets/a.txt", asset)]
    return node.skills.add(shelf, files, uuid4())


def seen(node, user):
    return {entry.name: entry for entry in node.skills.visible(user)}


async def test_the_narrowest_skill_that_is_switched_on_wins_on_every_node(node, other_node):
    department_id = (await node.catalogue.create(uuid4(), Department("Legal"), None)).id
    owner, colleague, outsider = person(department_id), person(department_id), person()
    assert list(seen(other_node, owner)) == ["meeting-minutes", "official-notice"]
    own = await add(node, Shelf(Scope.PERSONAL, owner.id), "mine")
    await add(node, Shelf(Scope.SYSTEM), "everyone's")
    await add(node, Shelf(Scope.DEPARTMENT, department_id), "ours")
    await other_node.catalogue.refresh()
    bodies = [await other_node.skills.body(seen(other_node, user)["review"]) for user in (owner, colleague, outsider)]
    assert bodies == ["mine", "ours", "everyone's"]

    await node.skills.switch(own, False, owner.id, None)
    assert seen(node, owner)["review"].description == "ours"
    assert node.skills.visible(person()) is node.skills.visible(outsider)


async def test_an_entry_keeps_reading_its_own_version(node):
    await add(node, Shelf(Scope.SYSTEM), "first", b"one")
    first = seen(node, person())["review"]
    await add(node, Shelf(Scope.SYSTEM), "second", b"two")
    second = seen(node, person())["review"]
    assert (second.id, second.version) == (first.id, 2)
    assert await node.skills.files(first) == ["assets/a.txt"]
    assert [await node.skills.asset(entry, "./assets/a.txt") for entry in (first, second)] == [b"one", b"two"]
    for entry in (first, seen(node, person())["official-notice"]):
        with pytest.raises(NotFound):
            await node.skills.asset(entry, "../meeting-minutes/SKILL.md")


async def test_files_are_sealed_and_verified(node, environment):
    async def faults():
        async with node.log.pool.acquire() as connection, connection.transaction(isolation="repeatable_read"):
            return [fault async for fault in Verifier(connection, node.blobs, node.log.keys.master).faults()]

    await add(node, Shelf(Scope.SYSTEM), "confidential", b"confidential")
    blobs = [file for file in environment.blob_dir.rglob("*") if file.is_file()]
    stored = [row[0] for row in await node.log.pool.fetch("select state from events")]
    assert len(blobs) == 2 and b"confidential" not in b"".join([*stored, *(blob.read_bytes() for blob in blobs)])
    assert await faults() == []
    blobs[0].write_bytes(b"changed")
    assert len(await faults()) == 1
