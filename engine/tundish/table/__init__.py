"""Source cells become typed columns; outputs appear whole or not at all."""
