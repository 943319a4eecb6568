"""The models. Never imports Django."""
