"""Telling the person of reminders and of the inbox, on the desktop and on the phone."""
