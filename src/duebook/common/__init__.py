"""What every package may use: errors, text, dates, recurrence rules and the caller."""
