"""Terms, embeddings and comparing statements. No Django."""
