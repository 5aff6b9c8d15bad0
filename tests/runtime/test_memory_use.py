import gc
import threading
from weakref import ref

import pytest

from app.runtime.chat import Say
from tests.support.model import Finish
from tests.support.nodes import new_model, new_thread, new_user
from tests.support.waiting import soon


@pytest.mark.parametrize(("finish", "exit_reason"), [("stop", "normal"), ("content_filter", "error")])
async def test_a_run_and_its_requests_are_freed_without_the_collector(node, model, finish, exit_reason):
    await new_model(node, model)
    user = await new_user(node)
    stream = await new_thread(node, user.id)
    model.will([go_on := threading.Event(), "Hello.", Finish(finish)])
    gc.disable()
    try:
        started = await node.chat.send(stream, user, Say("Hello."))
        loop = ref(node.runner.driving[started.run.id])
        go_on.set()
        await soon(lambda: loop() is None)
    finally:
        gc.enable()
    assert stream.state.last_exit.exit_reason == exit_reason and not stream.listeners
