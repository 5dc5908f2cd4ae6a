"""When the bot may write first, and how it does so at most once."""
