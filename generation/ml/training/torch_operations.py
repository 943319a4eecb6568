"""The functions of `ml.operations` on torch, with gradients."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..encoding import Ints
from ..operations import Floats

exp = torch.exp
log1p = torch.log1p
concatenate = torch.cat
relu = torch.relu


def array(values: Floats | Ints) -> Tensor:
    """On the default device."""
    return torch.as_tensor(np.ascontiguousarray(values))


def clip(x: Tensor, limit: float) -> Tensor:
    return x.clamp(-limit, limit)


def normalise(x: Tensor) -> Tensor:
    return x * (torch.linalg.vector_norm(x, dim=-1, keepdim=True).square() / x.shape[-1] + 1e-6).rsqrt()


def log_softmax(x: Tensor) -> Tensor:
    return x.float().log_softmax(-1)


def attend(query: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """In full precision, which for such small matrices is the faster."""
    with torch.autocast(query.device.type, enabled=False):
        return functional.scaled_dot_product_attention(query.float(), keys.float(), values.float(), bias, scale=1.0)


def sum_rows(table: Tensor, indices: Ints, dropout: float = 0.0) -> Tensor:
    kept = functional.dropout(table.new_ones(indices.shape), dropout) if dropout else None
    return functional.embedding_bag(array(indices).long(), table, mode="sum", per_sample_weights=kept)


def rows(table: Tensor, indices: Ints) -> Tensor:
    return functional.embedding(array(indices), table)


def columns(table: Tensor, indices: Ints) -> Tensor:
    return table.gather(1, array(indices).view(1, -1).expand(len(table), -1)).view(-1, *indices.shape)


def pick(x: Tensor, indices: Ints) -> Tensor:
    return x.gather(1, array(indices).long())


def tally(weights: Tensor, indices: Ints, size: int) -> Tensor:
    places = array(indices).long().expand_as(weights)
    return weights.new_zeros(*weights.shape[:2], size).scatter_add_(2, places, weights).view(-1, size)


def dropout(x: Tensor, pieces: int, rate: float) -> Tensor:
    """One mask serves every position of a piece: a mask for each would cost a tenth of a step on a CPU."""
    mask = functional.dropout(x.new_ones(pieces, 1, x.shape[-1]), rate)
    return (x.view(pieces, -1, x.shape[-1]) * mask).view_as(x)
