"""Setting, changing, snoozing, listing and cancelling reminders."""
