import io
from uuid import uuid4

import pytest
import xlsxwriter

from tests.support.server import PASSWORD


def workbook(rows, stray=False):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if stray:
            sheet.write("XFD1048576", "x")
    return data.getvalue()


def csv_in(encoding):
    return lambda rows: "\r\n".join(",".join(map(str, row)) for row in rows).encode(encoding)


@pytest.mark.parametrize("write", [workbook, csv_in("utf-8-sig"), csv_in("gbk")], ids=["xlsx", "utf-8", "gbk"])
def test_good_rows_become_accounts_and_bad_ones_are_reported(server, write):
    number, name = uuid4().int % 10**12, f"财务部{uuid4().hex[:4]}"
    department = server.admin.create("/admin/departments", name=name)
    rows = [
        ["用户名", "Password", "姓名", "角色", "部门", "备注"],
        [number, PASSWORD, "张伟", "user、auditor", name, "负责预算和年度审计工作"],
        [number, PASSWORD, "王芳"],
        [],
        ["a", "short"],
        ["b", PASSWORD, "李娜", "经理"],
        ["c", PASSWORD, "刘洋", "", "不存在的部门"],
        [f"{number}-later"],
    ]
    report = server.admin.ok("POST", "/admin/users/import", files={"file": write(rows)})
    assert (report["created"], report["ignored_columns"]) == (2, ["备注"])
    errors = {error["row"]: error["code"] for error in report["errors"]}
    assert errors == {3: "name.taken", 5: "request.invalid", 6: "role.unknown", 7: "department.unknown"}
    me = server.sign_in(str(number)).ok("GET", "/auth/me")
    assert (me["display_name"], me["roles"], me["department_id"]) == ("张伟", ["auditor", "user"], department)


def test_a_chinese_name_survives_in_a_file_that_is_nearly_all_ascii(server):
    username = uuid4().hex
    rows = [["username", "password", "display_name", "email"], [username, PASSWORD, "张伟", "zhang@example.com"]]
    rows += [["", "", "Ann Lee", f"ann{number}@example.com"] for number in range(50)]
    assert server.admin.ok("POST", "/admin/users/import", files={"file": csv_in("gbk")(rows)})["created"] == 1
    assert server.sign_in(username).ok("GET", "/auth/me")["display_name"] == "张伟"


def test_a_file_that_is_no_table_of_users_is_refused_whole(server):
    files = {
        b"PK\x03\x04 cut short": "import.unreadable",
        b"li,secret": "import.no_header",
        b"username\n" + b"a\n" * 10_001: "import.too_large",
    }
    for data, code in files.items():
        assert server.admin.refused("POST", "/admin/users/import", files={"file": data})[1] == code


def test_a_distant_cell_does_not_exhaust_the_server(server):
    files = {"file": workbook([["username"]], stray=True)}
    assert server.admin.refused("POST", "/admin/users/import", files=files) == (400, "import.unreadable")
