"""The door of slash commands and their buttons. Each parses, calls a use case and renders."""
