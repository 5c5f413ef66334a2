"""Buildings: their elements, how those meet, and their shapes and measures."""
