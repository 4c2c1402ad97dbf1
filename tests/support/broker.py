import pytest


@pytest.fixture
def woken():
    """woken() -> [(task name, args), ...] sent to the in-memory broker since the last call."""
    from memory_app.celery import app

    with app.connection_for_read() as connection, connection.SimpleQueue("celery") as queue:

        def woken():
            messages = [queue.get_nowait() for _ in range(queue.qsize())]
            for message in messages:
                message.ack()
            return [(m.headers["task"], tuple(m.payload[0])) for m in messages]

        queue.clear()
        yield woken
