"""Models around host functions. Each takes two tensors of one shape, with at least five columns."""

from pathlib import Path

import torch

import cukiln

mod = cukiln.load(Path(__file__).with_name("host") / "in_graphs.cu")


def allocating(a, b):
    return mod.scale(a.sin(), 3.0) + mod.scale(x=b.t()).t() + mod.scale(b.double(), by=-1)


def writing(a, b):
    sums = a.flatten().clone()
    before = sums * 1
    assert mod.add_to(sums, b.flatten()) is not None
    mod.clear_first(sums)
    return mod.add_to(sums, before) - before.sum()


def writing_an_input(a, b):
    mod.add_to(a.view(-1), b.view(-1))
    return b + 1


def writing_views(a, b):
    x = a.clone()
    mod.add_to(x[:, 1], b[:, 0].contiguous())
    mod.add_to(x[1], x[0])
    return x


def reading_what_it_writes(a, b):
    x = a.flatten().clone()
    mod.add_to(x[1:], x[:-1])
    return x


def fitted_sizes(a, b):
    out, tiles, count, nothing, word = mod.pool(a + b, 2)
    assert nothing is None
    return out * count + len(word), tiles


def lists(a, b):
    return mod.joined([a[0], b.cos(), a[1, :3]])


MODELS = [
    allocating,
    writing,
    writing_an_input,
    writing_views,
    reading_what_it_writes,
    fitted_sizes,
    lists,
]


def inputs(device, *shape):
    return torch.randn(shape, device=device), torch.randn(shape, device=device)


def assert_agree(made, model, *arguments):
    """In the results, and in what becomes of the arguments."""
    ours, theirs = ([each.clone() for each in arguments] for _ in range(2))
    torch.testing.assert_close((made(*ours), ours), (model(*theirs), theirs), rtol=2e-6, atol=1e-5)
