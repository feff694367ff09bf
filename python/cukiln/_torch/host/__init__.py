"""All that host code needs of PyTorch's Python side. None of it is imported until then."""
