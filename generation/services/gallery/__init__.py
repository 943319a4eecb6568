"""Finding shared styles, and showing them."""
