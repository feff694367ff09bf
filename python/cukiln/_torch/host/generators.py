"""The Philox state that a kernel takes from one of PyTorch's generators."""

import torch

# What captured launches read their seeds from. A graph may be replayed at any later time.
_captured: list[torch.Tensor] = []


def default(index: int) -> torch.Generator:
    if not torch.cuda.is_available():
        return torch.default_generator
    current = torch.cuda.current_device()
    return torch.cuda.default_generators[current if index < 0 else index]


def advance(generator: torch.Generator, increment: int, may_capture: bool) -> tuple[int, int, bool]:
    """The seed and the offset, and whether those are only the addresses of the two."""
    if generator.device.type != "cuda":
        # The CPU's has no offset, so each launch gets a seed of its own.
        return int(torch.empty((), dtype=torch.int64).random_(generator=generator)), 0, False
    if may_capture and torch.cuda.is_current_stream_capturing():
        state = torch.zeros(2, dtype=torch.int64, device=generator.device)
        state[0].random_(generator=generator)
        _captured.append(state)
        return state[0].data_ptr(), state[1].data_ptr(), True
    offset = generator.get_offset()
    generator.set_offset(offset + (increment + 3) // 4 * 4)
    return generator.initial_seed(), offset, False
