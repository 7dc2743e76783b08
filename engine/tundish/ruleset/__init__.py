"""YAML becomes a validated model, and the model becomes checks."""
