"""The door for plain words: tools that the model calls, over the same use cases as commands."""
