"""/mcp: the official SDK behind a Django view, which gives it the API's tokens and limits."""
