"""Language models: which one is called, with what, and at what cost."""
