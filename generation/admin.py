from generation.gallery.admin import ComplaintAdmin, StyleAdmin

__all__ = ["ComplaintAdmin", "StyleAdmin"]
