"""Subscriptions and CalDAV: what the calendars need of the network."""
