"""Custom properties: the definitions and the values, which several kinds read."""
