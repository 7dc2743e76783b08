"""The steps of `infer`: count the table, guess what holds in it, and write that down."""
