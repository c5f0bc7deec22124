"""AdamW for every network. torch's own class for it imports the compiler, which costs each process 2 s."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw


class Optimiser:
    """`rate` and `weight_decay` may be changed between steps."""

    def __init__(
        self, weights: Iterable[Tensor], rate: float, weight_decay: float = 0.0, memory: float = 0.99
    ) -> None:
        self.weights, self.rate, self.weight_decay, self.memory = list(weights), rate, weight_decay, memory
        self.means, self.squares = ([torch.zeros_like(each) for each in self.weights] for _ in range(2))
        self.steps = [each.new_zeros((), dtype=torch.float32) for each in self.weights]

    def step(self, loss: Tensor, max_grad_norm: float | None = None) -> None:
        found = torch.autograd.grad(loss, self.weights, materialize_grads=True)
        gradients = [gradient.contiguous() for gradient in found]
        if max_grad_norm:
            norm = nn.utils.get_total_norm(gradients)
            share = (max_grad_norm / (norm + 1e-6)).clamp(max=1)
            gradients = [gradient * share for gradient in gradients]
        with torch.no_grad():
            adamw(
                self.weights,
                gradients,
                self.means,
                self.squares,
                [],
                self.steps,
                lr=self.rate,
                weight_decay=self.weight_decay,
                beta1=0.9,
                beta2=self.memory,
                eps=1e-8,
                fused=True,
                amsgrad=False,
                maximize=False,
            )
