"""The steps of design: what may vary, what is wanted, the search and the final choice."""
