"""The training corpus: public chord collections read into one list of tunes, split by tune."""

from generation.corpus.loading import load_corpus
from generation.corpus.tune import Tune

__all__ = ["Tune", "load_corpus"]
