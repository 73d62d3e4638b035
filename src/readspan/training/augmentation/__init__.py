"""How an example is varied each time that it is drawn."""
