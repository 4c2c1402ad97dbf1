import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memory_app.search.index import Document, Index
from memory_app.text.embedding_models import DEFAULT, TOKENIZER, VARIABLE, chosen_model
from memory_app.text.embeddings import (
    damaged_file,
    default_folder,
    download_embedder,
    load_embedder,
    model_can_read,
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
    assert load_embedder(default_folder()) is load_embedder(default_folder())
    assert all(np.array_equal(vector, vectors[0]) for vector in vectors)


@pytest.mark.model
def test_a_paraphrase_is_found_and_another_subject_is_not(embedder):
    index = Index()
    for key, text in enumerate(["Store prices as integer cents.", "Squash before merging."]):
        index.add(key, Document(text), embedder.embed(text))
    asked, other = "how to represent money amounts", "banana bread recipe"
    assert [hit.key for hit in index.search(asked, embedder.embed(asked))] == [0]
    assert index.search(other, embedder.embed(other)) == []


@pytest.mark.model
def test_a_file_with_one_changed_byte_is_noticed_and_fetched_again(embedder, tmp_path):
    shutil.copytree(default_folder(), tmp_path, dirs_exist_ok=True)
    (tmp_path / TOKENIZER).write_text("junk")
    with (tmp_path / DEFAULT.weights).open("r+b") as weights:
        weights.seek(10_000_000)
        weights.write(bytes([weights.peek(1)[0] ^ 1]))
    assert (load_embedder(tmp_path), damaged_file(tmp_path)) == (None, tmp_path / DEFAULT.weights)
    download_embedder(tmp_path)
    assert np.array_equal(load_embedder(tmp_path).embed("Redis"), embedder.embed("Redis"))


def test_another_model_has_its_own_name_and_folder_and_may_read_any_script(monkeypatch, tmp_path):
    assert not model_can_read("数据库迁移")
    monkeypatch.setenv(VARIABLE, f"acme/polyglot@{'a' * 40}:onnx/small.onnx")
    model = chosen_model()
    assert (model.revision, model.weights) == ("a" * 40, "onnx/small.onnx")
    assert model.name.startswith("acme/polyglot@aaaa")
    assert model.folder_in(tmp_path).parent == tmp_path
    assert model_can_read("数据库迁移")


@pytest.mark.parametrize("text", ["acme/x", "acme/x@main", f"acme/x@{'a' * 40}:../y.onnx"])
def test_a_model_that_is_not_pinned_to_a_commit_is_refused(monkeypatch, text):
    monkeypatch.setenv(VARIABLE, text)
    with pytest.raises(ValueError, match=VARIABLE):
        chosen_model()
