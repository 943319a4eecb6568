"""Personal styles, trained from a recipe. Only `full` imports torch."""
