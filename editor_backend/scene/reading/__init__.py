"""What reads answer: filters, rows, diffs and faults."""
