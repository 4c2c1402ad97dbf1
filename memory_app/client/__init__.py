"""The `memory` command and the agents' hooks. Standard library only."""
