"""Reading and redacting against bare JSON parsing; memory on a huge file; the cost of a new turn.

python -m benchmarks.speed.reading [FOLDER]     the ratio for each of its subfolders
"""

import json
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from memory_app import transcripts
from memory_app.transcripts import redaction
from memory_app.transcripts.reading import read_new, read_path, transcript_files

# Real code and prose, with a real share of words such as "key" and "token".
_MATERIAL = "".join(
    path.read_text(encoding="utf-8")
    for package in (json, transcripts, redaction)
    for path in sorted(Path(package.__path__[0]).glob("*.py"))
)
_PEAK_MEMORY = """
import sys
from memory_app.transcripts.reading import read_path
events = sum(len(session.events) for session in read_path(sys.argv[1]))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(events, int(peak.split()[1]) / 1024)
"""


def turn(rng: random.Random) -> Iterator[str]:
    """One prompt and its work, with the mix and sizes of records in public Claude Code sessions."""

    def words(typical: int) -> str:
        start = rng.randrange(len(_MATERIAL) // 2)
        return _MATERIAL[start : start + int(typical * rng.lognormvariate(0, 1)) + 1]

    def record(kind: str, **fields: object) -> str:
        common = {
            "type": kind,
            "uuid": str(uuid.UUID(int=rng.getrandbits(128))),
            "parentUuid": str(uuid.UUID(int=rng.getrandbits(128))),
            "sessionId": "0b5e7c1e-0000-4000-8000-000000000000",
            "timestamp": "2026-12-01T09:00:00.000Z",
            "cwd": "/src/shop",
            "gitBranch": "main",
            "version": "2.1.358",
            "isSidechain": False,
            "userType": "external",
        }
        return json.dumps(common | fields) + "\n"

    def reply(**block: object) -> str:
        usage = dict.fromkeys(("input_tokens", "output_tokens", "cache_read_input_tokens"), 1234)
        message = {"id": f"msg_{rng.getrandbits(96):x}", "role": "assistant", "usage": usage}
        return record("assistant", message=message | {"content": [block]})

    yield record("user", message={"role": "user", "content": words(100)})
    for _ in range(4):
        call, output = f"toolu_{rng.getrandbits(96):x}", words(1200)
        name, arguments = rng.choice(
            [
                ("Bash", {"command": words(80)}),
                ("Read", {"file_path": "/src/shop/cart.py"}),
                ("Edit", {"file_path": "/src/shop/cart.py", "new_string": words(500)}),
            ]
        )
        yield reply(type="tool_use", id=call, name=name, input=arguments)
        for _ in range(2):
            yield record("progress", data={"type": "hook_progress", "output": words(400)})
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        message = {"role": "user", "content": [result]}
        yield record("user", message=message, toolUseResult={"stdout": output})
    yield reply(type="thinking", thinking=words(400), signature=f"{rng.getrandbits(2400):x}")
    for _ in range(2):
        yield reply(type="text", text=words(200))


def grow(path: Path, size: int, rng: random.Random) -> None:
    with path.open("a", encoding="utf-8") as file:
        while file.tell() < size:
            file.writelines(turn(rng))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def read_and_parse_seconds(path: Path) -> tuple[float, float]:
    def parse() -> None:
        with path.open(encoding="utf-8") as file:
            for line in file:
                json.loads(line)

    rounds = [(seconds(lambda: list(read_path(path))), seconds(parse)) for _ in range(15)]
    return median(read for read, _ in rounds), median(parsed for _, parsed in rounds)


def new_turn_seconds(path: Path) -> float:
    """The same turn, appended to this file and read from a cursor."""
    _, cursor = read_new(path, None)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(turn(random.Random(1)))
    return median(seconds(lambda: read_new(path, cursor)) for _ in range(30))


def measure() -> dict[str, float]:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "session.jsonl")
        grow(path, 100_000, rng)
        short = new_turn_seconds(path)
        grow(path, 15_000_000, rng)
        read, parsed = read_and_parse_seconds(path)
        long = new_turn_seconds(path)
        grow(path, 200_000_000, rng)
        child = [sys.executable, "-c", _PEAK_MEMORY, str(path)]
        events, peak = subprocess.check_output(child, text=True).split()
    print(
        f"reading: 15 MB in {read:.2f} s, json.loads {parsed:.2f} s; 200 MB ({events} events) in "
        f"{float(peak):.0f} MB; a new turn {short * 1000:.1f} ms after 0.1 MB, "
        f"{long * 1000:.1f} ms after 15 MB",
        file=sys.stderr,
    )
    return {
        "read_vs_json": read / parsed,
        "read_200mb_peak_mb": float(peak),
        "new_turn_long_vs_short": long / short,
    }


def measure_folder(folder: str) -> dict[str, float]:
    times = defaultdict(list)
    for path in transcript_files([folder]):
        if path.suffix == ".jsonl" and path.parent != Path(folder):
            pair = read_and_parse_seconds(path)
            times[path.parent.name].append(pair)
            times["all"].append(pair)
    return {
        name: round(sum(read for read, _ in pairs) / sum(parsed for _, parsed in pairs), 2)
        for name, pairs in times.items()
    }


if __name__ == "__main__":
    print(json.dumps(measure_folder(sys.argv[1]) if sys.argv[1:] else measure()))
