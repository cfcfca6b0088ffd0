"""The spaCy pipeline and constituent trees."""
