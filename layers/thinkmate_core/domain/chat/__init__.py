"""One chat's document, in sections that own their rules."""
