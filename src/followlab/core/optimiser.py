"""AdamW for every network, by torch's functional form of it.

The class `torch.optim.AdamW` gives the same weights, but its first step imports torch's compiler: 0.8 s
in each process, nearly as long as GRPO's whole training on the demo.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw


class Optimiser:
    """`learning_rate` and `weight_decay` may be changed between steps."""

    def __init__(
        self, weights: Iterable[Tensor], learning_rate: float, weight_decay: float = 0.0, beta2: float = 0.99
    ) -> None:
        self.weights, self.learning_rate, self.weight_decay, self.beta2 = (
            list(weights),
            learning_rate,
            weight_decay,
            beta2,
        )
        self.exp_avgs, self.exp_avg_sqs = (
            [torch.zeros_like(each) for each in self.weights] for _ in range(2)
        )
        self.steps = [each.new_zeros((), dtype=torch.float32) for each in self.weights]

    def step(self, loss: Tensor, max_grad_norm: float | None = None) -> None:
        raw = torch.autograd.grad(loss, self.weights, materialize_grads=True)
        gradients = [gradient.contiguous() for gradient in raw]
        if max_grad_norm:
            norm = nn.utils.get_total_norm(gradients)
            scale = (max_grad_norm / (norm + 1e-6)).clamp(max=1)
            gradients = [gradient * scale for gradient in gradients]
        with torch.no_grad():
            adamw(
                self.weights,
                gradients,
                self.exp_avgs,
                self.exp_avg_sqs,
                [],
                self.steps,
                lr=self.learning_rate,
                weight_decay=self.weight_decay,
                beta1=0.9,
                beta2=self.beta2,
                eps=1e-8,
                fused=True,
                amsgrad=False,
                maximize=False,
            )
