"""The HTTP step: store an update, so that it can be acknowledged."""
