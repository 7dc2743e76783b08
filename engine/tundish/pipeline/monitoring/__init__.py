"""The steps of `monitor`."""
