"""Terms, numbers, entities and embeddings. No Django."""
