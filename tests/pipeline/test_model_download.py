import threading

import pytest

from memory_app.pipeline import tasks
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.recall import maintenance
from memory_app.text.embedding_models import DEFAULT, TOKENIZER, EmbeddingModel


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


def test_with_a_damaged_model_words_serve_and_health_names_the_file(
    tmp_path, monkeypatch, write, lead, signed_in, with_token
):
    (tmp_path / "onnx").mkdir()
    for name in (DEFAULT.weights, TOKENIZER):
        (tmp_path / name).write_text("junk")
    write("Use pnpm to install packages.")
    assert with_token(lead).get("/api/v1/projects/shop/search?q=pnpm").json()["items"]
    assert DEFAULT.weights in signed_in(lead).get("/health/").text
    fetched = []
    monkeypatch.setattr(
        EmbeddingModel, "download", lambda model, folder, file: fetched.append(file)
    )
    monkeypatch.setattr(tasks, "wake", fetched.append)
    tasks.fetch_embedder()
    finish_downloading()
    assert fetched[0] == DEFAULT.weights
