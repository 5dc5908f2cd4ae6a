"""What a chat may see, what an erasure takes, and what a backup holds."""
