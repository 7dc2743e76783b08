"""The steps that complete, predict and design share: from tables to a calibrated model."""
