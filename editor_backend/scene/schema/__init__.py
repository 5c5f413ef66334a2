"""The known traits, and the rules for their values."""
