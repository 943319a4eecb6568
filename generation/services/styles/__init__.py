"""Personal styles on the site: who may use them, training them, and the built-in examples."""
