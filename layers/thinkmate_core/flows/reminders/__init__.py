"""Setting, listing and cancelling reminders."""
