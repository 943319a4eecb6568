from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    bio = models.TextField("about you", max_length=500, blank=True, help_text="Shown beside your public styles.")
