"""Losses that several methods share."""

import torch
from torch import Tensor


def disagreement(*logits: Tensor, first_is_fixed: bool = False) -> Tensor:
    """Jensen and Shannon's divergence of each row's softmaxes, as the mean over the rows."""
    logs = torch.stack(logits).log_softmax(dim=2)
    shares = logs.exp()
    first = shares[0].detach() if first_is_fixed else shares[0]
    mixture = ((first + shares[1:].sum(0)) / len(logits)).clamp(min=1e-7)
    return (shares * (logs - mixture.log())).sum(2).mean()
