"""The person's other calendars: adding and removing them, and exchanging their events."""
