import subprocess
import sys

import pytest

from memory_app.text.embeddings import default_folder, download_embedder


@pytest.mark.model
def test_a_process_that_imports_the_application_and_exits_does_not_abort(product):
    download_embedder(default_folder())
    product.environment["MEMORY_MODEL_DIR"] = str(default_folder())
    product.run("migrate")
    # The exit comes while the embedding model is being loaded in the background.
    script = "import memory_app.asgi"
    done = subprocess.run(
        [sys.executable, "-c", script], env=product.environment, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
