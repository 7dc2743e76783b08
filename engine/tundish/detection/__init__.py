"""Runs detectors: chooses and encodes columns, fits each group, sets limits and gives reasons."""
