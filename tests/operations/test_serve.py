import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing
from urllib.request import urlopen

import pytest

from benchmarks.services import free_port, is_healthy, wait_for

pytestmark = pytest.mark.services


def processes(*selection):
    """{pid: command} of those that have not ended."""
    listing = subprocess.run(
        ["ps", "-ww", "-o", "pid=,stat=,args=", *selection], capture_output=True, text=True
    )
    rows = (line.split(maxsplit=2) for line in listing.stdout.splitlines())
    return {int(pid): command for pid, state, command in rows if not state.startswith("Z")}


def children_of(serve):
    """{role: pid}"""
    found = processes("--ppid", str(serve.pid)).items()
    return {role[1]: pid for pid, command in found if (role := re.search(r"child (\w+)", command))}


def survivors(children):
    return processes("-p", ",".join(map(str, children.values())))


def heartbeats(product):
    with closing(sqlite3.connect(product.home / "memory.sqlite3")) as database:
        return dict(database.execute("SELECT process, at FROM operations_heartbeat"))


def test_a_first_run_needs_nothing_and_ctrl_c_stops_everything(product):
    serve = product.serve()
    wait_for(lambda: set(heartbeats(product)) == {"worker", "beat"}, "both heartbeats")
    wait_for(lambda: f"running at {product.url}/" in serve.output(), "the address")
    children = children_of(serve)
    assert set(children) == {"web", "worker", "beat"}
    assert product.home.stat().st_mode & 0o077 == 0
    assert not list(product.home.glob("backups/*"))
    assert f"{product.url}/accounts/join/" in product.run("admin-link")
    with pytest.raises(ConnectionRefusedError):  # this machine too, but not the loopback address
        socket.create_connection(("127.0.0.2", product.port))

    assert serve.stop(signal.SIGINT) == 0
    assert survivors(children) == {}
    assert "Traceback" not in serve.output()


def test_json_logs_name_tasks_and_leave_out_queries(product):
    product.environment |= {"MEMORY_LOG_LEVEL": "info", "MEMORY_LOG_FORMAT": "json"}
    serve = product.serve()
    urlopen(f"{product.url}/healthz?task=confidential").close()
    entry = wait_for(lambda: re.search(r"^\{.*pulse.*\}$", serve.output(), re.MULTILINE), "a task")
    assert json.loads(entry[0])["level"] == "INFO"
    assert "confidential" not in serve.output()


def test_crashed_children_are_restarted(product):
    serve = product.serve()
    before = wait_for(lambda: len(found := heartbeats(product)) == 2 and found, "both heartbeats")
    for pid in children_of(serve).values():
        os.kill(pid, signal.SIGKILL)

    wait_for(lambda: not heartbeats(product).items() & before.items(), "new heartbeats")
    wait_for(lambda: is_healthy(product.port), "the new web process")
    assert "The worker process ended with status -9" in serve.output()


def test_kill_9_leaves_no_orphans_and_nothing_in_the_way(product):
    serve = product.serve()
    key, children = (product.home / "secret-key").read_text(), children_of(serve)
    os.kill(serve.pid, signal.SIGKILL)
    wait_for(lambda: not survivors(children), "the children to end", 20)

    serve.restart()
    assert (product.home / "secret-key").read_text() == key


def test_a_second_server_on_the_same_folder_is_refused(product):
    product.serve()
    second = product.attempt("serve", "--port", str(free_port()))
    assert second.returncode == 1
    assert f"Another `memory-app serve` is using {product.home}" in second.stderr
    assert is_healthy(product.port)


def test_a_taken_port_is_named(product):
    with socket.create_server(("127.0.0.1", product.port)):
        result = product.attempt("serve", "--port", str(product.port))
    assert result.returncode == 1
    assert f"port {product.port}: another program is using it" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_database_that_is_down_is_named(product):
    product.environment["DATABASE_URL"] = f"postgres://postgres@127.0.0.1:{free_port()}/memory"
    result = product.attempt("serve", "--port", str(product.port))
    assert result.returncode == 1
    assert "Cannot use the database" in result.stderr


def test_an_older_database_is_backed_up_before_it_is_migrated(product):
    product.run("migrate", "teams")
    product.serve()
    (backup,) = product.home.glob("backups/before-migration-*")
    with closing(sqlite3.connect(backup)) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    assert "teams_project" in tables
    assert "operations_heartbeat" not in tables


def test_another_projects_variables_stop_nothing(product):
    names = ("APP", "LOADER", "CONFIG_MODULE", "CELERY_LOADER", "DJANGO_SETTINGS_MODULE")
    product.environment |= dict.fromkeys((*names, "WEB_CONCURRENCY"), "shop")
    product.environment |= dict.fromkeys(("BROKER_URL", "CELERY_BROKER_URL"), "memory://")
    serve = product.serve()
    wait_for(lambda: set(heartbeats(product)) == {"worker", "beat"}, "both heartbeats")
    assert "Restarting" not in serve.output()
