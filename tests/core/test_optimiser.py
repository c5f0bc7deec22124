import torch

from followlab.core.optimiser import Optimiser


def test_it_takes_the_steps_of_torchs_own_adamw():
    start = torch.randn(5, 3, generator=torch.Generator().manual_seed(0))
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    optimiser = Optimiser([ours], 0.1, weight_decay=0.5)
    peer = torch.optim.AdamW([theirs], 0.1, (0.9, 0.99), weight_decay=0.5)
    for _ in range(20):
        optimiser.step((ours - 1).pow(4).sum(), max_grad_norm=2.0)
        peer.zero_grad()
        (theirs - 1).pow(4).sum().backward()
        torch.nn.utils.clip_grad_norm_([theirs], 2.0)
        peer.step()
    torch.testing.assert_close(ours, theirs)
    assert not torch.allclose(ours, start, atol=0.1)
