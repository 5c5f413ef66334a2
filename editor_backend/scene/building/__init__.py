"""Buildings: their elements, how those meet, and the rules that keep them in step."""
