"""Muon (Keller Jordan, 2024): momentum, with each matrix's update made nearly orthogonal.

torch.optim.Muon always works in bfloat16, which many CPUs have to emulate.
"""

import torch
from torch import Tensor

_MOMENTUM = 0.95


def orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that push every singular value towards one."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    x = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


@torch.no_grad()
def muon_step(weight: Tensor, momentum: Tensor, rate: float, decay: float, precision: torch.dtype) -> None:
    """Scaled so that AdamW's learning rates and weight decay suit it."""
    assert weight.grad is not None
    momentum.lerp_(weight.grad, 1 - _MOMENTUM)
    update = orthogonal(weight.grad.lerp(momentum, _MOMENTUM).to(precision))
    weight.mul_(1 - rate * decay).sub_(update, alpha=rate * 0.2 * max(weight.shape) ** 0.5)
