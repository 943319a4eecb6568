"""Personal styles: low-rank adapters taught from a recipe. Only `training` and `full` import torch."""
