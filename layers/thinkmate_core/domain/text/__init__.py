"""Words: the catalogue, Telegram's markup, search terms and time zones."""
