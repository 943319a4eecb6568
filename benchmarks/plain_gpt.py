"""The baseline for speed: a plain GPT of 6 layers, 384 wide, with three tokens a chord and no cache."""

import torch
from torch import Tensor, nn
from torch.nn import functional

TOKENS_A_CHORD = 3
VOCABULARY = 256
_WIDTH, _HEADS, _LAYERS, _CONTEXT = 384, 6, 6, 1024


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.out = nn.Linear(_WIDTH, _WIDTH)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 4 * _WIDTH), nn.GELU(), nn.Linear(4 * _WIDTH, _WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        query, keys, values = self.project(x).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, keys, values, is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        return x + self.feed_forward(x)


class PlainGPT(nn.Module):
    """Its weights are random, which does not change its speed."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Embedding(VOCABULARY, _WIDTH)
        self.places = nn.Embedding(_CONTEXT, _WIDTH)
        self.blocks = nn.Sequential(*(Block() for _ in range(_LAYERS)), nn.LayerNorm(_WIDTH))
        self.head = nn.Linear(_WIDTH, VOCABULARY)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(self.blocks(self.tokens(tokens) + self.places.weight[: tokens.shape[1]]))

    @torch.inference_mode()
    def sample(self, context: int, chords: int = 1, batch: int = 1) -> Tensor:
        """Add chords to a context of so many, a token at a time, reading everything again for each token."""
        tokens = torch.zeros(batch, max(1, TOKENS_A_CHORD * context), dtype=torch.long)
        for _ in range(TOKENS_A_CHORD * chords):
            tokens = torch.cat([tokens, torch.multinomial(self(tokens)[:, -1].softmax(-1), 1)], 1)
        return tokens
