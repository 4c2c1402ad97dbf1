"""Type a prompt into Codex as an editor does, over its app server: editor.py PROMPT [resume|fork]

`codex exec` marks its session as a script's, and a script's prompts are not a person's words.
"""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path


def main(prompt, verb=""):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], **pipes) as server:
        numbers = count(1)

        def wait(**wanted):
            messages = map(json.loads, server.stdout)
            return next(message for message in messages if wanted.items() <= message.items())

        def call(method, **params):
            message = {"id": next(numbers), "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            answer = wait(id=message["id"])
            assert "result" in answer, answer
            return answer["result"]

        call("initialize", clientInfo={"name": "editor", "version": "1"})
        options = {
            "cwd": str(Path.cwd()),
            "sandbox": "workspace-write",
            "approvalPolicy": "never",  # whatever would need a permission prompt fails
            "config": {"bypass_hook_trust": True},
        }
        if verb:
            latest = call("thread/list")["data"][0]["id"]
            thread = call(f"thread/{verb}", threadId=latest, **options)
        else:
            thread = call("thread/start", **options)
        call(
            "turn/start", threadId=thread["thread"]["id"], input=[{"type": "text", "text": prompt}]
        )
        wait(method="turn/completed")


main(*sys.argv[1:])
