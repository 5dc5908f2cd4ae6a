"""Which messages are kept, and which of them are owed a reply."""
