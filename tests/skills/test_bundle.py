import stat
from zipfile import ZipInfo

import pytest

from app.skills.bundle import MAX_BYTES, MAX_FILES, read_bundle
from domain.errors import Invalid, TooLarge
from tests.support.skills import manifest, zip_of

FILES = {"SKILL.md": manifest(), "references/条款.md": b"terms"}


def from_zip(files):
    return read_bundle([("skill.ZIP", zip_of(files))])


@pytest.mark.parametrize("wrapping", ["", "./", "review/", "repo-main/skills/other name/"])
@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_zip_and_a_folder_read_alike_however_they_are_wrapped(wrapping, separator):
    files = {wrapping + name: data for name, data in FILES.items()}
    files |= {f"__MACOSX/{wrapping}._SKILL.md": b"", f"{wrapping}.DS_Store": b"", f"{wrapping}.git/HEAD": b""}
    files = {name.replace("/", separator): data for name, data in files.items()}
    assert from_zip(files | {f"empty{separator}": b""}) == read_bundle(list(files.items())) == from_zip(FILES)
    assert from_zip(files).files == FILES


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_names_in_an_unmarked_encoding(encoding):
    name = "合同模板.md".encode(encoding)
    data = zip_of({"skill.md": manifest(), "x" * len(name): b""}).replace(b"x" * len(name), name)
    assert set(read_bundle([("a.zip", data)]).files) == {"SKILL.md", "合同模板.md"}


@pytest.mark.parametrize(
    ("data", "name", "description"),
    [
        (b"\xef\xbb\xbf" + manifest().replace(b"\n", b"\r\n"), "review", "Reviews contracts."),
        (manifest("Contract Review", "Use when: asked"), "contract-review", "Use when: asked"),
        (manifest("合同审查", ">\n  one\n  two\nmetadata:\n  version: 1.0"), "合同审查", "one two"),
        (manifest("007", "\"no: 'x'\""), "007", "no: 'x'"),
    ],
)
def test_manifests_as_people_write_them(data, name, description):
    assert read_bundle([("SKILL.md", data)]).manifest == (name, description, "Read it twice.")


def link(name):
    entry = ZipInfo(name)
    entry.external_attr = stat.S_IFLNK << 16
    return entry


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"README.md": b""}, "no SKILL.md"),
        ({"a/SKILL.md": manifest(), "b/SKILL.md": manifest()}, "one at a time"),
        (FILES | {"../a": b""}, "inside the folder"),
        (FILES | {"/a": b""}, "inside the folder"),
        (FILES | {"./SKILL.md": b""}, "twice"),
        (FILES | {link("a"): b"b"}, "is a link"),
        ({"SKILL.md": b"# No fields"}, "must begin"),
        ({"SKILL.md": manifest(description="")}, "must begin"),
        ({"SKILL.md": manifest(description="[" * 5000)}, "front matter"),
        ({"SKILL.md": manifest(description="x" * 1025)}, "1,024"),
        ({"SKILL.md": manifest("a/b")}, "needs a name"),
        ({"SKILL.md": manifest("合同").decode().encode("gbk")}, "UTF-8"),
    ],
)
def test_a_refusal_says_what_to_fix(files, advice):
    with pytest.raises(Invalid, match=advice):
        from_zip(files)


def test_limits_and_damage():
    for files in ({"a": bytes(MAX_BYTES)}, {str(number): b"" for number in range(MAX_FILES)}):
        with pytest.raises(TooLarge):
            from_zip(FILES | files)
    with pytest.raises(Invalid, match="damaged"):
        read_bundle([("a.zip", zip_of(FILES)[:-30])])
