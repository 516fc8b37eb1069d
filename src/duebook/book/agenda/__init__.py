"""Events, series and reminders."""
