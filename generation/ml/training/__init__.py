"""Training and scoring the base model."""
