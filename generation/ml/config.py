"""Every size of the model. Weights fit only the sizes that they were trained with."""

from dataclasses import dataclass

# Chords in reach of attention and recall.
WINDOW = 96
# The longest run of matching chords that is told apart, and for how many of the last chords each match is told.
LONGEST_RUN = 16
PATTERN_BITS = 6
# A run is also classed coarsely, by how many of these lengths it reaches.
RUN_STEPS = (1, 2, 4, 8)
# Rows kept between reads: the window, and the context that its oldest chord is matched by.
HISTORY = WINDOW + LONGEST_RUN + 1

# Counts stop at these: a row's place in the piece, bars back to an earlier chord, bars left, and eighths into a bar.
LATEST_POSITION = 64
FARTHEST_BARS = 33
MOST_BARS_LEFT = 16
LATEST_EIGHTH = 15
# Bars done are counted round a phrase of this many.
PHRASE_BARS = 8
# How fast the profiles of recent tones and roots fade, chord by chord. The middle one finds the scale.
DECAYS = (0.6, 0.88, 0.98)

# Recall heads: for a chord's class, and then one for its tones and bass and one for its length.
CLASS_RECALLS = 4
DETAIL_RECALLS = 2
RECALLS = CLASS_RECALLS + DETAIL_RECALLS
RECALL_WIDTH = 16
SCORE_LIMIT = 20
DETAIL_WIDTH = 96
# A feed-forward layer is this many times the model's width.
EXPANSION = 3


@dataclass(frozen=True)
class ModelConfig:
    """What `train` may choose. A weights file holds its own."""

    layers: int = 4
    width: int = 128
    heads: int = 4
    dropout: float = 0.15
