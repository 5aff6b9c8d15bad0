"""What is stored must open for good. The folder `samples` holds a sample of every topic, and only grows.

After adding an event, add its sample with `python -m tests.log.sample`.
"""

import json
from base64 import b64decode
from functools import reduce
from uuid import uuid4

import pytest
from eventsourcing.persistence import EventStore
from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
from msgspec import to_builtins
from psycopg.conninfo import conninfo_to_dict

from app.log.chain import State, link
from app.log.cipher import KeyCipher
from app.log.keys import MasterKey
from app.log.mapper import KEYLESS, LAYOUTS, EventMapper
from app.runtime.chat import Say
from domain.thread.events import ExitReason, RunEnded, ToolSent
from domain.thread.evolve import evolve
from tests.log.sample import MAPPER, SAMPLES, SECRET, STREAM_ID, filled, stored
from tests.support.nodes import new_model, new_thread, new_user
from tests.support.postgres import query
from tests.support.waiting import soon

STORED = {file.stem: json.loads(file.read_text()) for file in sorted(SAMPLES.iterdir())}


def holds(now, then):
    """Fields may have been added since, at any depth."""
    if isinstance(then, dict):
        return all(holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_every_topic_has_a_sample():
    assert set(STORED) == set(LAYOUTS)


@pytest.mark.parametrize("topic", STORED)
def test_a_stored_event_reads_and_hashes_as_it_did(topic):
    sample = STORED[topic]
    state = b64decode(sample["state"])
    assert holds(json.loads(json.dumps(to_builtins(MAPPER.read(STREAM_ID, 1, topic, state).event))), sample["fields"])
    assert link(None, STREAM_ID, 1, topic, state).hex() == sample["hash"]


@pytest.mark.parametrize("topic", LAYOUTS)
def test_no_free_text_is_stored_in_the_clear_and_the_rest_reads_without_the_key(topic):
    event = filled(topic)
    state = stored(event)
    assert SECRET.encode() not in state
    assert MAPPER.read(STREAM_ID, 1, topic, state).event == event
    keyless = KEYLESS.read(STREAM_ID, 1, topic, state).event
    assert all(getattr(keyless, name) == getattr(event, name) for name in LAYOUTS[topic].clear)


@pytest.mark.parametrize("topic", STORED)
def test_a_field_that_was_left_out_reads_as_it_did(topic):
    assert holds(json.loads(json.dumps(LAYOUTS[topic].empty)), STORED[topic]["left_out"])


def test_empty_fields_are_left_out_and_only_if_that_is_their_default():
    ended = RunEnded(STREAM_ID, ExitReason.NORMAL)
    clear, _, ciphertext = State.split(stored(ended))
    assert (json.loads(clear).keys(), ciphertext) == ({"at", "actor_id", "run_id", "exit_reason"}, b"")
    unusual = ToolSent(STREAM_ID, "send", read_only=False, arguments="")
    assert MAPPER.read(STREAM_ID, 1, unusual.topic, stored(unusual)).event == unusual


def test_the_cipher_is_that_of_eventsourcing():
    ours, theirs = KeyCipher(bytes(range(32))), MAPPER.cipher
    for text in b"", b"x", SECRET.encode() * 100:
        assert theirs.decrypt(ours.encrypt(text)) == ours.decrypt(theirs.encrypt(text)) == text
    whole = ours.encrypt(b"text")
    for length in range(len(whole)):
        with pytest.raises(ValueError, match=r"damaged|Nonce"):
            ours.decrypt(whole[:length])


def test_equal_text_has_unequal_digests():
    event = filled("message.added.v1")
    assert State.split(stored(event)).salted_digest != State.split(stored(event)).salted_digest


async def test_a_key_does_not_open_another_stream(node):
    _, wrapped = node.log.keys.master.new_stream_key(uuid4())
    with pytest.raises(ValueError, match="another stream"):
        node.log.keys.master.unwrap(uuid4(), wrapped)


async def test_the_stock_reader_of_eventsourcing_folds_the_same_state(node, environment, database, model):
    user, _ = await new_user(node), await new_model(node, model)
    stream = await new_thread(node, user.id)
    await node.chat.send(stream, user, Say("你好"))
    await soon(lambda: not stream.state.run)

    [(wrapped,)] = query(database, "select wrapped from stream_keys where originator_id = %s", stream.id)
    mapper = EventMapper(MasterKey(environment.master_key_file).unwrap(stream.id, wrapped))
    address = conninfo_to_dict(database)
    with PostgresDatastore(address["dbname"], address["host"], address["port"], address["user"], "") as datastore:
        store = EventStore(mapper, PostgresApplicationRecorder(datastore, events_table_name="events"))
        assert reduce(evolve, store.get(stream.id), None) == stream.state
