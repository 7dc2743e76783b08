"""The steps of `mine`, from conditions to a ranked rule base."""
