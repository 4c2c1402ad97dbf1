"""Sessions, connecting agents, and the model that reads them."""
