"""Time and memory for gathering findings on 10,000 notes: `python -m benchmarks.grooming`.

Each gathering runs in a new process, so that it builds its index as a restarted worker would.
The notes come from a few templates, so nearly every one has close neighbours to compare.
"""

import tempfile
from pathlib import Path

from benchmarks.services import Product
from benchmarks.speed.recall_text import NOTES
from memory_app.text.embeddings import default_folder, download_embedder

FILL = f"""
from benchmarks.speed.recall_data import fill
fill("shop", {NOTES}, embedded=True)
"""

GATHER = """
import resource, sys, time
from collections import Counter
from memory_app.teams.models import Project
from review.grooming.gathering import gather

project = Project.objects.get()
wall, cpu = time.perf_counter(), time.process_time()
gather(project)
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak /= 2**20 if sys.platform == "darwin" else 2**10
found = Counter(project.findings.open().values_list("kind", flat=True))
print(f"{wall:.1f} s ({cpu:.1f} s of CPU), {peak:.0f} MB at most, found {dict(found)}")
"""


def main() -> None:
    download_embedder(default_folder())
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder)) as product:
        product.environment |= {
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "MEMORY_MODEL_DIR": str(default_folder()),
        }
        product.run("migrate")
        product.run("shell", "-c", FILL)
        for label, embeddings in (("With embeddings", "True"), ("By words alone", "False")):
            product.environment["MEMORY_EMBEDDINGS"] = embeddings
            print(f"{label}: {product.run('shell', '-v0', '-c', GATHER)}", flush=True)


if __name__ == "__main__":
    main()
