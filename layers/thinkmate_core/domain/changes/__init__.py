"""What a person can have changed, as values that can wait, be applied once and be undone."""
