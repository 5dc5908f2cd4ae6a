"""The reply step: serve, reply, draft, deliver."""
