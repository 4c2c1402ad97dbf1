#!/bin/sh
# Installs the coding agents that the tests marked `agents` run, into .cache/agents.
set -eu

packages="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3
@google/gemini-cli@0.72.0 @github/copilot@1.0.102"
folder="$(cd "$(dirname "$0")/../.." && pwd)/.cache/agents"

if [ "$(cat "$folder/installed" 2>/dev/null)" != "$packages" ]; then
    mkdir -p "$folder"
    # shellcheck disable=SC2086  # one argument per package
    npm install --prefix "$folder" --no-save --no-package-lock --no-audit --no-fund $packages
    printf '%s\n' "$packages" >"$folder/installed"
fi
echo "The agents are in $folder/node_modules/.bin"
