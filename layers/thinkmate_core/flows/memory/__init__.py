"""What is known: people's own edits, and the background work that keeps it."""
