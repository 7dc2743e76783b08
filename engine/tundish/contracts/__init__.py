"""What a plugin of each kind must supply."""
