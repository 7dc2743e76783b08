"""The steps of `evaluate`: establish which rows are wrong, then count what was found."""
