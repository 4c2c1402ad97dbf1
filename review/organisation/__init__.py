"""The rules that every project serves: who keeps them, and which lessons are proposed."""
