"""How the core finds what features declare, without importing any by name."""

import importlib
from pathlib import Path

APP_FOLDER = Path(__file__).parents[1]


def import_from_features(module: str) -> None:
    """Import the module of this name from every feature that has one. A feature is a folder with addresses."""
    for urls in sorted(APP_FOLDER.glob("*/urls.py")):
        if urls.with_name(f"{module}.py").exists():
            importlib.import_module(f"generation.{urls.parent.name}.{module}")
