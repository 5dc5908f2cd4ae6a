"""Writing first."""
