"""A document in each format. Every module here has `render(document) -> str`."""
