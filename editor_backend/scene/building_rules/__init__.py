"""What else must change, or be said, when an edit touches a building."""
