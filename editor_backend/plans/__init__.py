"""Floor plans and schedules: a Level read as flat shapes, drawn, and written to files."""
