def test_a_person_finds_their_own_threads(server, user, thread):
    user.say(thread, "请核对差旅报销单 and the invoices")
    titled = user.create("/threads", title="报销制度")
    assert [(one["id"], one["snippet"]) for one in user.all("/threads", q="报销", limit=1)] == [
        (titled, "报销制度"),
        (thread, "请核对差旅报销单 and the invoices"),
    ]
    assert [one["id"] for one in user.all("/threads", q="ＩＮＶＯＩＣＥ")] == [thread]
    assert server.new_account().all("/threads", q="报销") == []
    user.ok("DELETE", f"/threads/{thread}")
    assert [one["title"] for one in user.all("/threads", q="报销")] == ["报销制度"]


def test_odd_queries(user):
    user.create("/threads", title="plain")
    assert [user.all("/threads", q=text) for text in ("%", "\0", "') or true --", "😀")] == [[]] * 4
    assert len(user.all("/threads", q=" ")) == 1
    assert user.refused("GET", "/threads", params={"q": "字" * 201}) == (413, "search.too_long")
