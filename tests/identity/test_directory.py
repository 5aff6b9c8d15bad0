from uuid import uuid4

import pytest
from msgspec import convert

from app.identity import ldap
from domain.errors import Unavailable
from domain.identity.providers import Directory
from domain.identity.users import User
from tests.support.directory import SECRET, dn_of, new_certificate
from tests.support.postgres import dump, query
from tests.support.server import PASSWORD, Client


def refusal(server, username, password=PASSWORD):
    return Client(server).refused("POST", "/auth/login", json={"username": username, "password": password})


@pytest.mark.parametrize("group_filter", [None, "(member={dn})"])
def test_groups_give_roles_and_a_department_and_take_them_back(server, slapd, add_provider, group_filter):
    group, sales = slapd.new_group(uid := slapd.new_person()), server.admin.create("/admin/departments", name=uid)
    rule = {"group": group.upper().replace(",", ", "), "roles": ["auditor"], "department_id": sales}
    directory = add_provider("directories", **slapd.settings, groups=[rule], group_filter=group_filter)
    person = server.sign_in(uid.upper())
    me = person.ok("GET", "/auth/me")
    assert (me["username"], me["display_name"], me["signed_in_with"]) == (uid, "李梅", "directory")
    assert (me["roles"], me["department_id"]) == (["auditor", "user"], sales)

    server.admin.ok("PATCH", f"/admin/users/{person.id}", json={"roles": ["auditor", "user", "system_admin"]})
    slapd.set_members(group)
    assert server.admin.ok("POST", f"/admin/directories/{directory}/sync")["changed"] == 1
    me = person.ok("GET", "/auth/me")
    assert (me["roles"], me["department_id"]) == (["system_admin", "user"], None)
    assert server.admin.ok("POST", f"/admin/directories/{directory}/sync")["changed"] == 0
    assert SECRET.encode() not in dump(server.database_url)


def test_a_leaver_loses_sessions_and_tokens_for_good(server, slapd, add_provider):
    group = slapd.new_group(uid := slapd.new_person(), stayer := slapd.new_person())
    rules = [{"group": group, "roles": ["user"]}]
    sync = f"/admin/directories/{add_provider('directories', **slapd.settings, default_roles=[], groups=rules)}/sync"
    leaver, stayer = server.sign_in(uid), server.sign_in(stayer)
    script = Client(server, leaver.ok("POST", "/auth/tokens", json={"name": "a", "scopes": ["chat:use"]})["token"])
    slapd.set_members(group, stayer.username)
    server.admin.ok("POST", sync)
    assert refusal(server, uid) == refusal(server, slapd.new_person()) == (401, "auth.not_admitted")

    slapd.set_members(group, uid, stayer.username)
    assert server.sign_in(uid).id == leaver.id
    assert leaver.refused("GET", "/threads") == script.refused("GET", "/threads") == (401, "auth.required")
    assert stayer.all("/threads") == []


async def test_the_schedule_finds_a_deleted_person_and_runs_on_one_node(node, other_node, slapd, environment):
    await node.catalogue.create(uuid4(), convert(slapd.settings | {"name": "d"}, Directory), None)
    user_id = (await node.identity.sign_in.by_password(uid := slapd.new_person(), PASSWORD)).bearer.user_id
    await other_node.identity.directory_sync.run_due()
    slapd.manager.delete(dn_of(uid))
    slapd.new_person(uid)  # someone else, with the same name
    await node.identity.directory_sync.run_due()
    user = await node.catalogue.get(User, user_id)
    assert await node.identity.gate.may_go_on(user, with_agent=False)
    query(environment.database_url, "update directory_syncs set started_at = now() - interval '1 hour'")
    await node.identity.directory_sync.run_due()
    assert not await node.identity.gate.may_go_on(user, with_agent=False)
    assert (await node.identity.sign_in.by_password(uid, PASSWORD)).bearer.user_id != user_id


def test_a_directory_that_shows_nobody_disables_nobody(server, slapd, add_provider):
    path = f"/admin/directories/{add_provider('directories', **slapd.settings)}"
    person = server.sign_in(slapd.new_person())
    server.admin.ok("PATCH", path, json={"user_filter": "(objectClass=device)"})
    assert server.admin.refused("POST", path + "/sync") == (503, "provider.failed")
    assert person.all("/threads") == []
    server.admin.ok("POST", path + "/disable")
    assert person.refused("GET", "/threads") == (401, "auth.required")


def test_wrong_empty_and_patterned_credentials_are_refused(server, slapd, add_provider):
    add_provider("directories", **slapd.settings)
    uid = slapd.new_person(password="密码 pass")
    for username, password in (uid, "wrong"), (uid, ""), ("", "x"), (uid[:-1] + "*", "密码 pass"), ("a)(\0", "x"):
        assert refusal(server, username, password) == (401, "auth.bad_credentials")
    assert server.sign_in(uid, "密码 pass").id


def test_a_name_never_joins_a_person_to_a_local_account(server, slapd, add_provider, user):
    directory = add_provider("directories", **slapd.settings)
    slapd.new_person(user.username, "in the directory")
    assert refusal(server, user.username, "in the directory") == (401, "auth.bad_credentials")
    credentials = {"username": user.username, "password": "in the directory", "provider_id": directory}
    (person := Client(server)).ok("POST", "/auth/login", json=credentials)
    me = person.ok("GET", "/auth/me")
    assert me["id"] != user.id and me["username"].startswith(user.username + "~")
    assert server.admin.refused("PATCH", f"/admin/users/{me['id']}", json={"password": PASSWORD})[1] == "user.not_local"


async def test_the_certificate_and_its_name_are_verified(slapd):
    async def verify(**changes):
        return await ldap.verify(convert(slapd.settings | {"name": "d"} | changes, Directory), uid, PASSWORD)

    uid = slapd.new_person()
    for url in f"ldap://127.0.0.1:{slapd.port}", f"ldaps://127.0.0.1:{slapd.tls_port}":
        assert (await verify(url=url)).username == uid
        wrongs = [{"ca_certificate": None}, {"ca_certificate": new_certificate()[0]}]
        for wrong in *wrongs, {"url": url.replace("127.0.0.1", "localhost")}:
            with pytest.raises(Unavailable):
                await verify(**{"url": url} | wrong)
    assert await verify(ca_certificate=None, allow_plaintext=True)


async def test_a_web_server_at_the_directorys_address_is_an_outage(slapd, model):
    settings = slapd.settings | {"name": "d", "url": model.url.replace("http", "ldap").removesuffix("/v1")}
    with pytest.raises(Unavailable, match="not LDAP"):
        await ldap.verify(convert(settings | {"allow_plaintext": True, "bind_dn": "cn=a\n"}, Directory), "a", PASSWORD)


def test_the_secret_does_not_follow_a_new_address(server, slapd, add_provider):
    path = f"/admin/directories/{add_provider('directories', **slapd.settings)}"
    for change in {"url": f"ldaps://127.0.0.1:{slapd.tls_port}"}, {"allow_plaintext": True}, {"ca_certificate": None}:
        assert server.admin.refused("PATCH", path, json=change) == (400, "provider.secret_required")
        server.admin.ok("PATCH", path, json=change | {"bind_password": SECRET})
    assert server.admin.refused("POST", path + "/roll-back", json={"to_version": 1})[1] == "provider.secret_required"
    server.admin.ok("POST", path + "/roll-back", json={"to_version": 1, "secrets": {"bind_password": SECRET}})
    assert server.sign_in(slapd.new_person()).id
