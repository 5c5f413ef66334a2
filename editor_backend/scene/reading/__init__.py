"""What reads answer: filters, rows and diffs."""
