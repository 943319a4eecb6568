"""Importing each feature's models here is what registers them with Django."""

from generation.archive import models as archive
from generation.composer import models as composer
from generation.gallery import models as gallery
from generation.library import models as library
from generation.practice import models as practice
from generation.styles import models as styles

__all__ = ["archive", "composer", "gallery", "library", "practice", "styles"]
