#!/bin/sh
# Runs a command in a network namespace that has only loopback, so that a real agent can reach
# the mock model and nothing else:  tests/agents/offline.sh .venv/bin/pytest -m agents
set -eu

[ "$(id -u)" = 0 ] && as_root="" || as_root="--map-root-user"
exec unshare --net $as_root sh -c 'ip link set lo up && exec "$@"' sh "$@"
