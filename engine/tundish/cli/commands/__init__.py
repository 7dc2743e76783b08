"""One thin module per command. Each has a function `command`, named after its module."""
