from domain.memory.memories import MAX_CHARACTERS, MAX_WRITES_PER_MINUTE


def test_the_owner_adds_edits_and_forgets(user):
    first, second, third = [user.create("/memories", text=text) for text in ("住在杭州", "likes tea", "a\0b")]
    assert user.create("/memories", text=" Likes TEA ") == second
    assert user.ok("PATCH", f"/memories/{first}", json={"text": "住在上海"})["text"] == "住在上海"
    assert user.refused("PATCH", f"/memories/{third}", json={"text": "住在上海"}) == (409, "memory.duplicate")
    assert [one["text"] for one in user.all("/memories", limit=2)] == ["a\0b", "likes tea", "住在上海"]
    user.ok("DELETE", f"/memories/{second}")
    assert [one["id"] for one in user.all("/memories")] == [third, first]
    assert user.refused("PATCH", f"/memories/{second}", json={"text": "back"}) == (404, "memory.not_found")
    assert user.create("/memories", text="likes tea") != second


def test_nobody_else_reaches_a_memory(server, user):
    memory, other = user.create("/memories", text="mine"), server.new_account()
    assert other.all("/memories") == []
    for id in (memory, other.create("/threads")):
        assert other.refused("PATCH", f"/memories/{id}", json={"text": "x"}) == (404, "memory.not_found")
        assert other.refused("DELETE", f"/memories/{id}") == (404, "memory.not_found")
    assert user.refused("GET", f"/threads/{memory}") == (404, "thread.not_found")


def test_size_and_writes_have_limits_but_forgetting_has_none(user):
    assert user.refused("POST", "/memories", json={"text": " \n"})[1] == "memory.empty"
    assert user.refused("POST", "/memories", json={"text": "字" * (MAX_CHARACTERS + 1)}) == (413, "memory.too_long")
    saved = [user.create("/memories", text=f"fact {n}") for n in range(MAX_WRITES_PER_MINUTE)]
    assert user.refused("POST", "/memories", json={"text": "one more"}) == (429, "memory.rate_limited")
    user.ok("DELETE", f"/memories/{saved[0]}")
