import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty

import pytest
from kombu import Connection


@pytest.fixture
def connect(tmp_path):
    @contextmanager
    def connect():
        options = {"folder": str(tmp_path)}
        with (
            Connection(transport="memory_app.broker:Transport", transport_options=options) as link,
            link.SimpleQueue("work", no_ack=True) as queue,
        ):
            yield queue

    return connect


def drain(queue):
    taken = []
    with suppress(Empty):
        while True:
            taken.append(queue.get_nowait().payload)
    return taken


def test_the_oldest_message_comes_first_and_leaves_no_file(connect, tmp_path):
    with connect() as queue:
        for age in (1, 3, 2):
            before = set(tmp_path.glob("work/*"))
            queue.put(age)
            (new,) = set(tmp_path.glob("work/*")) - before
            os.utime(new, (100 - age, 100 - age))
        assert drain(queue) == [3, 2, 1]
    assert list(tmp_path.glob("work/*")) == []


def test_concurrent_writers_and_readers_deliver_each_message_once(connect):
    def write_then_read(start):
        with connect() as queue:
            taken = []
            for number in range(start, start + 100):
                queue.put(number)
                if number % 10 == 9:
                    taken += drain(queue)
            return taken

    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(write_then_read, range(0, 400, 100)))
    with connect() as queue:
        batches.append(drain(queue))
    assert sorted(number for batch in batches for number in batch) == list(range(400))


def test_repeated_calls_do_not_pile_up_while_the_worker_is_away(connect):
    with connect() as queue:
        for _ in range(50):
            queue.put([], headers={"task": "sweep"})
            queue.put([], headers={"task": "pulse"})
        assert queue.qsize() == 2
        drain(queue)
        queue.put([], headers={"task": "sweep"})
        assert queue.qsize() == 1


@pytest.mark.parametrize("content", [b"", b'{"body": "cut o', b"\xff\xfe", b"[]", b"{}"])
def test_a_damaged_message_is_dropped_and_the_rest_arrive(connect, tmp_path, content):
    with connect() as queue:
        queue.put("whole")
        (tmp_path / "work/damaged.json").write_bytes(content)
        assert drain(queue) == ["whole"]
    assert list(tmp_path.glob("work/*")) == []


def test_a_half_written_file_is_never_read_and_is_cleared_once_abandoned(connect, tmp_path):
    with connect() as queue:
        queue.put("whole")
        fresh, abandoned = tmp_path / "work/fresh.part", tmp_path / "work/abandoned.part"
        fresh.touch()
        abandoned.touch()
        os.utime(abandoned, (0, 0))
        assert drain(queue) == ["whole"]
    assert list(tmp_path.glob("work/*")) == [fresh]
