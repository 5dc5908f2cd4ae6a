"""A chat as a whole: who is let in, who holds it, and where it has moved."""
