"""When a batch gets its reply, and what saving, sending or failing does to the chat."""
