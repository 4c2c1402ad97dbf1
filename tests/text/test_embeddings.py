from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memory_app.search.index import Document, Index
from memory_app.text.embeddings import (
    TOKENIZER,
    default_folder,
    download_embedder,
    load_embedder,
)


@pytest.fixture(scope="module")
def embedder():
    download_embedder(default_folder())
    return load_embedder(default_folder())


def test_there_is_no_embedder_until_every_file_is_there(tmp_path):
    assert load_embedder(tmp_path) is None
    (tmp_path / TOKENIZER).write_text("{}")
    assert load_embedder(tmp_path) is None


def test_the_folder_can_be_chosen(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMORY_MODEL_DIR", str(tmp_path))
    assert default_folder() == tmp_path


@pytest.mark.model
@pytest.mark.parametrize("text", ["", "Use Redis.", "a b " * 9999, "\ud800\x00"], ids=range(4))
def test_any_text_gives_a_unit_vector(embedder, text):
    assert np.linalg.norm(embedder.embed(text)) == pytest.approx(1, abs=1e-5)


@pytest.mark.model
def test_threads_share_one_embedder_and_get_the_same_vector(embedder):
    with ThreadPoolExecutor(4) as pool:
        vectors = list(pool.map(embedder.embed, ["Use Redis."] * 8))
    assert load_embedder(default_folder()) is embedder
    assert all(np.array_equal(vector, vectors[0]) for vector in vectors)


@pytest.mark.model
def test_a_paraphrase_is_found_and_another_subject_is_not(embedder):
    index = Index()
    for key, text in enumerate(["Store prices as integer cents.", "Squash before merging."]):
        index.add(key, Document(text), embedder.embed(text))
    asked, other = "how to represent money amounts", "banana bread recipe"
    assert [hit.key for hit in index.search(asked, embedder.embed(asked))] == [0]
    assert index.search(other, embedder.embed(other)) == []
    assert index.for_task(other, embedder.embed(other)) == []
