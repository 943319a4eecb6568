from django.apps import AppConfig


class GenerationConfig(AppConfig):
    name = "generation"

    def ready(self) -> None:
        from generation.core import signals  # noqa: F401
        from generation.gallery import index  # noqa: F401
