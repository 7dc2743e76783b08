"""Everything built in, registered through entry points as a third party would."""
