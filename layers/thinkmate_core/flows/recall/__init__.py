"""Searching what was said and learned."""
