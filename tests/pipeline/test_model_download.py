import threading

import pytest

from memory_app.pipeline import tasks
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.recall import maintenance


@pytest.fixture(autouse=True)
def no_model_yet(settings, tmp_path, monkeypatch):
    settings.MEMORY_EMBEDDINGS = True
    monkeypatch.setenv("MEMORY_MODEL_DIR", str(tmp_path))


def finish_downloading():
    for thread in threading.enumerate():
        if thread.name == "download":
            thread.join()


def test_distilling_goes_on_during_the_one_download(project, upload, tmp_path, monkeypatch):
    arrived, folders, woken = threading.Event(), [], []

    def download(folder):
        folders.append(folder)
        arrived.wait(30)

    monkeypatch.setattr(maintenance, "download_embedder", download)
    monkeypatch.setattr(tasks, "wake", woken.append)
    tasks.fetch_embedder()
    tasks.fetch_embedder()
    upload("Remember that we always use pnpm to install packages.")
    distill_due()
    assert (project.candidates.count(), woken) == (1, [])
    arrived.set()
    finish_downloading()
    assert (folders, woken) == ([tmp_path], ["memory_app.pipeline.tasks.embed"])


def test_a_failed_download_is_logged_and_tried_again(monkeypatch, caplog):
    def refuse(folder):
        raise ConnectionError("no route")

    monkeypatch.setattr(maintenance, "download_embedder", refuse)
    for _ in range(2):
        tasks.fetch_embedder()
        finish_downloading()
    assert caplog.text.count("words alone serve: no route") == 2
