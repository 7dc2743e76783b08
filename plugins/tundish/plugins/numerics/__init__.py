"""Numerical building blocks that several plugins share."""
