"""Personal styles: teaching them, who may use them, and the built-in examples."""
