import asyncio
import random
from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

from app.configuration.editor import Edit
from app.configuration.listing import every_item
from domain.errors import Refusal
from domain.identity.authority import CONSENT_LIFETIME, ConsentSet
from domain.identity.departments import Department
from domain.identity.permissions import Duty, Permission, duties
from domain.identity.providers import Directory, GroupRule, OidcProvider, Person
from domain.identity.roles import CustomRole
from domain.identity.security import SECURITY_ID, Security
from domain.identity.users import User
from tests.support.server import PASSWORD


async def account(node, *roles):
    return (await node.catalogue.create(uuid4(), User(uuid4().hex, roles=frozenset(roles)), None)).id


async def separate(node):
    ids = [await account(node, role) for role in ("system_admin", "account_admin", "auditor")]
    await node.catalogue.update(Security, SECURITY_ID, {"three_administrators": True}, None)
    return ids


async def consent(node, subject_id):
    given = ConsentSet(subject_id, datetime.now(UTC) + CONSENT_LIFETIME)
    await node.catalogue.editor.authority.change(lambda change: change.add(given))


async def outcomes(*changes):
    results = await asyncio.gather(*changes, return_exceptions=True)
    assert not [one for one in results if isinstance(one, Exception) and not isinstance(one, Refusal)]
    return sorted(one.code if isinstance(one, Refusal) else "saved" for one in results)


async def test_of_two_changes_that_are_wrong_together_one_is_refused(node, other_node):
    here, there = node.catalogue, other_node.catalogue
    first, second = await account(node, "admin"), await account(node, "admin")
    both = here.remove(User, first, None), there.update(User, second, {"enabled": False}, None)
    assert await outcomes(*both) == ["saved", "user.last_admin"]

    a, b = [(await here.create(uuid4(), Department(name), None)).id for name in "ab"]
    both = here.update(Department, a, {"parent_id": b}, None), there.update(Department, b, {"parent_id": a}, None)
    assert await outcomes(*both) == ["department.circular", "saved"]

    role = await here.create(uuid4(), CustomRole("clerk", frozenset()), None)
    both = here.remove(CustomRole, role.id, None), account(other_node, "clerk")
    assert await outcomes(*both) in (["role.in_use", "saved"], ["role.unknown", "saved"])


async def test_the_last_administrator_cannot_be_lost_through_their_role(node):
    role = await node.catalogue.create(uuid4(), CustomRole("boss", frozenset({Permission.USER_WRITE})), None)
    await account(node, "boss")
    for fields in {"permissions": []}, {"enabled": False}:
        assert await outcomes(node.catalogue.update(CustomRole, role.id, fields, None)) == ["user.last_admin"]


async def test_a_provider_cannot_grant_what_the_rules_forbid_but_still_takes_away(node):
    await separate(node)
    rules = tuple(GroupRule(role, frozenset({role})) for role in ("auditor", "system_admin"))
    provider = OidcProvider(name="p", issuer="http://127.0.0.1", client_id="c", groups=rules)
    provider = await node.catalogue.create(uuid4(), provider, None)
    for group, roles in ("system_admin", {"user", "system_admin"}), ("auditor", {"user"}):
        tokens = await node.identity.sign_in.as_person(provider, Person("1", "li", groups=frozenset({group})))
        assert (await node.identity.gate.user_of(tokens.bearer)).value.roles == roles


async def test_a_node_that_has_not_read_the_rules_obeys_them(node, other_node):
    await separate(node)
    ending = other_node.catalogue.update(Security, SECURITY_ID, {"three_administrators": False}, None)
    assert await outcomes(ending) == ["audit.consent_required"]


async def test_an_auditors_password_is_reset_only_with_consent_or_on_the_server(node, other_node):
    _, manager, auditor = await separate(node)
    reset = partial(other_node.catalogue.update, User, auditor, {"password": "a hash"})
    assert await outcomes(reset(manager)) == ["audit.consent_required"]
    assert await outcomes(reset(auditor)) == ["saved"]
    await consent(node, auditor)
    assert [await outcomes(reset(manager)) for _ in range(2)] == [["saved"], ["audit.consent_required"]]
    name = (await node.catalogue.get(User, auditor)).value.username
    await node.identity.accounts.restore_admin(name, PASSWORD)
    tokens = await node.identity.sign_in.by_password(name, PASSWORD)
    assert (await node.identity.gate.user_of(tokens.bearer)).value.roles == {"auditor"}


async def test_a_provider_vouches_for_other_people_only_with_consent(node, other_node):
    _, manager, _ = await separate(node)
    directory = Directory(name="d", url="ldaps://127.0.0.1:1", bind_dn="cn=a", base_dn="dc=a")
    directory_id = (await node.catalogue.create(uuid4(), directory, manager)).id
    for fields in {"url": "ldaps://127.0.0.1:2"}, {"id_attribute": "description"}, None:
        edits = [Edit(Directory, directory_id, fields)]
        assert await outcomes(node.catalogue.update(Directory, directory_id, {"name": uuid4().hex}, manager)) == [
            "saved"
        ]
        assert await outcomes(other_node.catalogue.save(edits, manager)) == ["audit.consent_required"]
        await consent(node, directory_id)
        assert await outcomes(other_node.catalogue.save(edits, manager)) == ["saved"]


async def test_no_sequence_of_racing_changes_joins_duties_or_makes_an_auditor(node, other_node):
    chance, users = random.Random(5), await separate(node)
    auditor = users[2]
    users += [await account(node, "user") for _ in range(2)]
    roles = {name: (await node.catalogue.create(uuid4(), CustomRole(name, frozenset()), None)).id for name in "xy"}
    names = ["user", "admin", "system_admin", "account_admin", "auditor", *roles, *roles]
    codes = ["chat:use", "user:write", "settings:write", "audit:read"]

    def some_edits():
        edits = [
            Edit(User, chance.choice(users), {"roles": chance.sample(names, chance.randint(0, 2))}),
            Edit(User, chance.choice(users), {"enabled": chance.random() < 0.7}),
            Edit(CustomRole, roles[chance.choice("xy")], {"permissions": chance.sample(codes, chance.randint(0, 2))}),
        ]
        return list({edit.item_id: edit for edit in chance.sample(edits, chance.randint(1, 2))}.values())

    seen = set()
    for _ in range(80):
        seen.update(await outcomes(*(one.catalogue.save(some_edits(), None) for one in (node, other_node))))
        await node.catalogue.refresh()
        held = {one.id: node.catalogue.permissions(one.value) async for one in every_item(node.log, node.views, User)}
        assert all(len(duties(permissions)) <= 1 for permissions in held.values())
        assert {duty for permissions in held.values() for duty in duties(permissions)} == set(Duty)
        assert [id for id, permissions in held.items() if Duty.AUDIT in duties(permissions)] == [auditor]
    assert seen >= {"saved", "audit.consent_required", "duties.not_separate", "user.last_admin"}


async def test_a_department_inherits_from_those_above_it(node):
    model_id, create = uuid4(), node.catalogue.create
    top = await create(uuid4(), Department("总部", None, model_id, None, "Be brief."), None)
    team = await create(uuid4(), Department("法务", top.id, None, None, "Cite the law."), None)
    line = node.catalogue.ancestry(team.id)
    assert (line.ids, line.default_model_id) == ([team.id, top.id], model_id)
    assert line.rules == ["Be brief.", "Cite the law."]
    await create(uuid4(), User("li", department_id=team.id), None)
    for department in top, team:
        assert await outcomes(node.catalogue.remove(Department, department.id, None)) == ["department.in_use"]
    assert await outcomes(create(uuid4(), User("wu", department_id=uuid4()), None)) == ["department.unknown"]


def test_the_three_administrator_mode_on_every_route_that_saves(own_server):
    admin, mode = own_server.admin, {"three_administrators": True}
    system, auditor, person = (own_server.new_account(role) for role in ("system_admin", "auditor", "auditor"))
    admin.ok("PATCH", path := f"/admin/users/{person.id}", json={"roles": ["user"]})
    assert admin.refused("PATCH", "/admin/security", json=mode) == (409, "duties.not_separate")
    admin.ok("PATCH", f"/admin/users/{admin.id}", json={"roles": ["account_admin"]})
    security_id = admin.ok("PATCH", "/admin/security", json=mode)["id"]
    assert admin.refused("GET", "/admin/models")[0] == system.refused("POST", path + "/disable")[0] == 403

    as_auditor = {"username": person.username, "roles": ["auditor"]}
    file = {"format": 1, "items": [{"kind": "user", "id": person.id, "value": as_auditor}]}
    ways = [
        ("PATCH", path, as_auditor),
        ("POST", path + "/roll-back", {"to_version": 1}),
        ("POST", "/admin/configuration/import", file),
    ]
    for method, address, body in ways:
        assert admin.refused(method, address, json=body) == (403, "audit.consent_required")
        auditor.ok("PUT", f"/audit/consents/{person.id}")
        admin.ok(method, address, json=body)
        assert auditor.all("/audit/consents") == []
        assert admin.refused("PATCH", path, json={"roles": ["auditor", "system_admin"]})[1] == "duties.not_separate"
        admin.ok("PATCH", path, json={"roles": ["user"]})
    table = f"username,password,roles\nnew,{PASSWORD},auditor"
    assert (
        admin.ok("POST", "/admin/users/import", files={"file": table})["errors"][0]["code"] == "audit.consent_required"
    )
    assert admin.refused("DELETE", f"/admin/users/{auditor.id}") == (409, "duties.unfilled")

    ending = {"to_version": admin.ok("GET", "/admin/security")["version"]}
    auditor.ok("PUT", f"/audit/consents/{security_id}")
    auditor.ok("DELETE", f"/audit/consents/{security_id}")
    assert admin.refused("PATCH", "/admin/security", json={"three_administrators": False})[0] == 403
    auditor.ok("PUT", f"/audit/consents/{security_id}")
    admin.ok("PATCH", "/admin/security", json={"three_administrators": False})
    assert admin.ok("POST", "/admin/security/roll-back", json=ending)["three_administrators"]


def test_a_custom_role_grants_just_its_permissions_from_the_moment_it_is_saved(server):
    path = f"/admin/roles/{server.admin.create('/admin/roles', name=(name := uuid4().hex), permissions=['model:read'])}"
    holder = server.new_account(name)
    holder.ok("GET", "/admin/models")
    assert holder.refused("POST", "/admin/models", json={})[0] == holder.refused("GET", "/threads")[0] == 403
    server.admin.ok("POST", path + "/disable")
    assert holder.refused("GET", "/admin/models")[0] == 403
    assert server.admin.refused("PATCH", path, json={"name": "other"}) == (400, "role.name_fixed")
    assert server.admin.refused("POST", "/admin/roles", json={"name": "Admin", "permissions": []})[0] == 400
