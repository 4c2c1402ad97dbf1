"""What `memory connect` offers to bring in from a repository and the agents that worked in it."""
