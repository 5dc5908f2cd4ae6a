"""The operator's work: set-up, checks, health and bans."""
