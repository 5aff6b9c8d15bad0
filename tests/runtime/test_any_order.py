"""Sends, stops, answers, edits, crashes and bad replies in random orders, against a real node and database."""

import asyncio
import random
from contextlib import AsyncExitStack, suppress
from itertools import pairwise

import pytest
from msgspec import json

from app.api.threads.transcript import read_transcript
from app.log.follow import Follower
from app.log.verify import Verifier
from app.node import open_node
from app.runtime.chat import Say
from domain.errors import Conflict
from domain.settings import SETTINGS_ID, Settings
from domain.thread.events import HistoryCompacted, ModelCalled, ThreadRenamed, ThreadRewound
from domain.thread.frames import Place
from projections.tables import Window
from tests.support.model import DROP, HANG, Finish, Refuse, use
from tests.support.nodes import new_model, new_thread, new_user
from tests.support.waiting import soon

REPLIES = [
    ["plain ", "answer"],
    [{"reasoning_content": "hm"}, "甲", {"reasoning_content": "but"}, "乙\0\ud83e"],
    ["thinking aloud\n", "</think>", "so"],
    ["writing", use("write_file", name="a.md", content="x"), use("read_file", name="a.md")],
    [use("ask_user", question="?"), use("list_files")],
    [use("confirm_action", summary="!"), use("write_file", name="b", content=""), use("delete_file", name="b")],
    ["masked 绝", "密 and read_", "file"],
    ["长" * 6000],
    Refuse(400, "maximum context length"),
    [use("list_files"), use("list_files", pattern="*.md")],
    [use("no.such/tool"), use("write_file", '{"name": '), use("read_file", name=5)],
    [use("write_file", '{"name": "a'), Finish("length")],
    ["cut sho", Finish("length")],
    ["half a ", "sentence", HANG],
    [{"reasoning_content": "only a thought"}, HANG],
    ["half", use("list_files"), DROP],
    [b"data: {broken\n\n"],
    [HANG],
    [DROP],
    [" \n"],
    [],
    Refuse(500),
]


def shown(frames):
    """Folds frames as a client does."""
    messages = {}

    def message(id, role):
        return messages.setdefault(id, {"role": role, "text": "", "reasoning": "", "calls": []})

    for _, event, data in frames:
        match event:
            case "user_message":
                message(data["message_id"], "user")["text"] = data["text"]
            case "assistant_text" | "reasoning_text":
                message(data["message_id"], "assistant")["text" if event == "assistant_text" else "reasoning"] += data[
                    "delta"
                ]
            case "message_amended":
                reply, count = message(data["message_id"], "assistant"), data["thought_aloud"]
                reply |= {"text": reply["text"][count:], "reasoning": reply["reasoning"] + reply["text"][:count]}
            case "tool_call":
                message(data["message_id"], "assistant")["calls"].append((data["name"], json.decode(data["arguments"])))
            case "rewound":
                for id in list(messages)[list(messages).index(data["message_id"]) :]:
                    del messages[id]
            case "tool_result":
                message(data["call_id"], "tool")["text"] = data["summary"]
    return list(messages.items())


def stored(transcript):
    return [
        (
            message.id,
            {
                "role": message.role,
                "text": message.text[:200] if message.role == "tool" else message.text,
                "reasoning": message.reasoning,
                "calls": [(call.name, call.arguments) for call in message.tool_calls],
            },
        )
        for message in transcript.items
    ]


class World:
    """One thread, the node that now serves it, and a client that follows it through every crash."""

    def __init__(self, environment):
        self.environment, self.stack, self.frames = environment, AsyncExitStack(), []

    async def start(self):
        self.node = await self.stack.enter_async_context(open_node(self.environment))

    async def follow(self, thread_id):
        self.stream = await self.node.threads.get(thread_id)
        self.follower = Follower(self.stream, self.frames[-1].place if self.frames else Place())

        async def listen():
            with self.follower:
                async for frames in self.follower.batches():
                    self.frames += frames

        self.node.tasks.spawn(listen())

    async def crash(self):
        await self.stack.aclose()  # cancels every task where it stands, and records nothing
        await self.start()
        await self.follow(self.stream.id)


@pytest.mark.parametrize("seed", range(8))
async def test_requests_stay_valid_and_frames_agree_with_the_transcript(environment, model, seed):
    dice, world = random.Random(seed), World(environment)
    model.will(*dice.choices(REPLIES, k=500))
    async with world.stack:
        await world.start()
        user, _ = await new_user(world.node), await new_model(world.node, model)
        await world.node.catalogue.update(
            Settings, SETTINGS_ID, {"max_turns_per_run": 3, "blocked_terms": ["绝密"]}, None
        )
        await world.follow((await new_thread(world.node, user.id)).id)

        async def send():
            with suppress(Conflict):
                await world.node.chat.send(
                    world.stream, user, Say("请继续", idempotency_key=dice.choice([None, f"{dice.randrange(9)}"]))
                )

        async def resolve():
            for request in world.stream.state.turn.open_requests[:1]:
                decision = dice.choice(["reject", "answer" if request.kind == "question" else "approve"])
                await world.node.chat.resolve(world.stream, user, request.call_id, decision, "so")

        async def edit():
            for prompt in dice.sample(prompts := list(world.stream.state.prompts), min(1, len(prompts))):
                with suppress(Conflict):
                    await world.node.chat.send(world.stream, user, Say("改", instead_of=prompt.after_version + 1))

        actions = {
            resolve: 4,
            edit: 1,
            send: 10,
            lambda: world.node.chat.stop(world.stream, user.id): 4,
            lambda: world.stream.change(lambda change: change.add(ThreadRenamed("lands at any moment"))): 2,
            lambda: world.node.recovery.sweep(): 3,
            world.crash: 2,
        }
        for action in dice.choices(list(actions), list(actions.values()), k=100):
            await action()
            await asyncio.sleep(dice.choice([0, 0, 0.001, 0.003, 0.02]))

        node, stream = world.node, world.stream
        await node.chat.stop(stream, user.id)
        model.reply_to = lambda _: ["still usable"]
        await node.chat.send(stream, user, Say("and now?"))
        await soon(
            lambda: not stream.state.run and world.frames and world.frames[-1].place.version == stream.head.version
        )

        transcript = await read_transcript(node, stream, Window(10_000))
        assert transcript.items[-1].text == "still usable"
        assert shown(world.frames) == stored(transcript)
        assert all(a.place < b.place for a, b in pairwise(world.frames))

        records = [record async for page in node.log.read(stream.id, 1, stream.head.version) for record in page]
        versions = [record.originator_version for record in records if isinstance(record.event, ModelCalled)]
        bodies = [await node.requests.reproduce(stream.id, version) for version in versions]
        assert set(model.bodies) <= set(bodies)
        restarts = [r.originator_version for r in records if isinstance(r.event, HistoryCompacted | ThreadRewound)]
        replies = [(at, body) for at, body in zip(versions, bodies, strict=True) if b'"tools"' in body]
        for (then, before), (now, after) in pairwise(replies):
            assert after.startswith(before[:-2]) or any(then < at < now for at in restarts)
        async with node.log.pool.acquire() as connection, connection.transaction(isolation="repeatable_read"):
            assert [fault async for fault in Verifier(connection, node.blobs, node.log.keys.master).faults()] == []
