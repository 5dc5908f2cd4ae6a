"""Listing and cancelling reminders. One is set in the write that saves its reply."""
