"""A person's rights over their data: forgetting, reset, export and restore."""
