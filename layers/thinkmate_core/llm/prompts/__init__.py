"""What the model is told. The `.md` and `.jsonl` files are the words."""
