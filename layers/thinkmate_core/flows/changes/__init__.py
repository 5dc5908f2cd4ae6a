"""Carrying out the changes that use cases return, whichever door asked for them."""
