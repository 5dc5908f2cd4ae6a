"""Items and profiles: how they are extracted, edited, tidied and shed."""
