"""What each job returns, and what reports present."""
