"""Asking for takes, and editing them."""
