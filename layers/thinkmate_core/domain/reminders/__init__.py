"""Reminders, and when each is due."""
