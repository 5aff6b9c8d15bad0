from uuid import uuid4

import pytest

from app.identity.roster import Wanted
from domain.identity.providers import as_name
from domain.identity.users import User
from tests.support.server import PASSWORD

HIDDEN = (
    "\n",
    "\r",
    "\x00",
    "\x1b",
    "\x85",
    "\xad",
    "\u200b",
    "\u202e",
    "\u2028",
    "\u3164",
    "\ufe0f",
    "\ufeff",
    "\U000e0041",
)


@pytest.mark.parametrize("hidden", HIDDEN, ids=ascii)
def test_a_name_with_something_unseen_is_refused_and_a_providers_is_cleaned(server, hidden):
    for name in f"li{hidden}", f"{hidden}李", f"l{hidden}i", hidden:
        assert server.admin.refused("POST", "/admin/users", json={"username": name, "password": PASSWORD})[0] == 400
        assert server.admin.refused("PATCH", f"/admin/users/{server.admin.id}", json={"username": name})[0] == 400
    assert (as_name(f"{hidden}李{hidden}"), as_name(hidden)) == ("李", None)


def test_real_names_are_taken_and_no_name_ends_in_a_line_feed(server, user):
    for name in "买买提·艾力", "𠮷田\ue863", "Zoë O'Neil", "张\u3000三":
        server.admin.create("/admin/users", username=name + user.username, password=PASSWORD)
    user.create("/agents", name="👩\u200d⚖\ufe0f 律师", system_prompt="")
    assert server.admin.refused("POST", "/admin/departments", json={"name": "法务\n"})[0] == 400


def test_accounts_are_searched_and_filtered(server):
    admin, mark = server.admin, uuid4().hex
    top = admin.create("/admin/departments", name=mark)
    team = admin.create("/admin/departments", name=mark + "法务", parent_id=top)
    zhang, li, wang = (
        admin.create("/admin/users", username=f"{name}.{mark}", password=PASSWORD, **fields)
        for name, fields in {
            "zhang": {"display_name": "张小明", "department_id": team},
            "li": {"display_name": "李小明", "department_id": top, "roles": ["auditor"]},
            "wang": {"email": "Lao.Wang@example.com", "enabled": False},
        }.items()
    )

    def found(q="", **filters):
        return [one["id"] for one in admin.all("/admin/users", q=f"{mark} {q}", limit=1, **filters)]

    assert [found(q) for q in ("", "小明", "ＬＡＯ.wang", "小明 zhang", "%")] == [
        [zhang, li, wang],
        [zhang, li],
        [wang],
        [zhang],
        [],
    ]
    assert (found(department_id=top), found(department_id=team)) == ([zhang, li], [zhang])
    assert (found(role="auditor"), found(role="user", enabled=True), found(enabled=False)) == ([li], [zhang], [wang])
    admin.ok("PATCH", f"/admin/users/{wang}", json={"display_name": "王小明"})
    admin.ok("DELETE", f"/admin/users/{li}")
    assert found("小明") == [zhang, wang]


async def test_a_search_sees_what_another_node_has_just_saved(node, other_node):
    assert await node.identity.roster.search(Wanted("李")) == []
    user = await other_node.catalogue.create(uuid4(), User("李四"), None)
    assert await node.identity.roster.search(Wanted("李")) == [(user.id, 1)]


def test_an_import_takes_over_no_id_of_something_else(server, user):
    thread, agent = user.create("/threads"), user.create("/agents", name="私人", system_prompt="机密")
    user.ok("DELETE", f"/agents/{agent}")
    for item_id in thread, agent:
        for kind, value in ("user", {"username": uuid4().hex}), ("agent", {"name": "a", "system_prompt": ""}):
            file = {"format": 1, "items": [{"kind": kind, "id": item_id, "value": value}]}
            assert server.admin.refused("POST", "/admin/configuration/import", json=file) == (400, "import.invalid")
