from io import BytesIO
from uuid import uuid4
from zipfile import ZipFile

from tests.support.skills import manifest, zip_of


def form(files):
    return [("files", (name, data)) for name, data in files.items()]


def names(client, path="/skills"):
    return [skill["name"] for skill in client.all(path, limit=1)]


def test_a_person_imports_a_folder_then_a_new_version_and_goes_back(user):
    folder = {"审查/SKILL.md": manifest(), "审查/参考/条款.md": b"terms"}
    first = user.ok("POST", "/skills", files=form(folder))
    assert (first["scope"], first["body"], first["files"]) == ("personal", "Read it twice.", ["参考/条款.md"])
    assert user.ok("POST", "/skills", files=form({"a.zip": zip_of(folder)})) == first

    second = user.ok("POST", "/skills", files=form({"SKILL.md": manifest(body="Once.")}))
    path = f"/skills/{first['id']}"
    assert user.ok("GET", path) == second == first | {"version": 2, "body": "Once.", "files": []}
    assert [revision["version"] for revision in user.all(f"{path}/history")] == [1, 2]
    old = user.get(f"{path}/download", params={"version": 1}).content
    assert ZipFile(BytesIO(old)).read("review/参考/条款.md") == b"terms"
    assert user.ok("POST", "/skills", files=form({"old.zip": old})) == first | {"version": 3}
    assert user.refused("GET", f"{path}/download", params={"version": 9}) == (404, "version.not_found")

    assert user.refused("PATCH", path, json={"enabled": False, "version": 1}) == (409, "configuration.changed")
    user.ok("DELETE", path)
    assert "review" not in names(user)
    assert user.ok("POST", "/skills", files=form(folder))["id"] != first["id"]


def test_nobody_else_reaches_a_personal_skill(server, user):
    name = uuid4().hex
    skill = user.ok("POST", "/skills", files=form({"SKILL.md": manifest(name)}))["id"]
    for base in ("/skills", "/admin/skills"):
        assert name not in names(server.admin, base)
        for method, tail in [("GET", ""), ("GET", "/download"), ("GET", "/history"), ("PATCH", ""), ("DELETE", "")]:
            refusal = server.admin.refused(method, f"{base}/{skill}{tail}", json={"enabled": False})
            assert refusal == (404, "skill.not_found")


def test_people_read_a_shared_skill_and_only_administrators_change_it(server, user):
    name = uuid4().hex
    skill = server.admin.ok("POST", "/admin/skills", files=form({"SKILL.md": manifest(name)}))
    path = f"/skills/{skill['id']}"
    assert user.ok("GET", path) == skill and skill["scope"] == "system"
    assert user.refused("DELETE", path)[0] == user.refused("PATCH", path, json={"enabled": False})[0] == 404
    server.admin.ok("PATCH", f"/admin{path}", json={"enabled": False})
    assert name not in names(user) and name in names(server.admin, "/admin/skills")
    server.admin.ok("DELETE", f"/admin{path}")


def test_a_built_in_skill_is_switched_off_but_never_deleted(own_server):
    admin = own_server.admin
    path = f"/admin/skills/{admin.all('/admin/skills')[0]['id']}"
    assert "write_file" in admin.ok("GET", path)["body"]
    assert admin.refused("DELETE", path) == (409, "skill.built_in")
    admin.ok("PATCH", path, json={"enabled": False})
    own_server.stop()
    own_server.start()
    assert names(admin) == ["official-notice"]
    admin.ok("PATCH", path, json={"enabled": True})
    assert names(admin) == ["meeting-minutes", "official-notice"]


def test_a_bad_upload_is_refused(user):
    assert user.refused("POST", "/skills", files=form({"a.zip": b"text"})) == (400, "skill.invalid")
    assert user.refused("POST", "/skills", files={"other": ("SKILL.md", manifest())})[0] == 400
    assert user.refused("POST", "/skills", files={"files": (None, "text")})[0] == 400
    assert user.refused("POST", "/skills", json={})[0] == 400
    assert user.refused("POST", "/skills", files=form({"SKILL.md": manifest(), "a": bytes(20 << 20)}))[0] == 413
