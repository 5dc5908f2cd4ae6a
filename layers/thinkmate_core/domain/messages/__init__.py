"""What comes in from Telegram, what is kept of it, and what goes out."""
