"""What CuPy-style code passes beside tensors and numbers, and what it asks of a kernel."""

import numpy as np
import torch

import cukiln.compat.cupy as cupy
from samples import poisoned

SCALE = 'extern "C" __global__ void scale(float* x, const float& by) { x[threadIdx.x] *= by; }'


def test_asarray_puts_a_value_on_the_current_device(device):
    x = torch.ones(4, device=device)
    cupy.cuda.set_allocator(lambda size: None)
    with cupy.cuda.Device(x.get_device()):
        by = cupy.ascontiguousarray(cupy.asarray(3.0, dtype=cupy.float32))
        assert cupy.asarray(x) is x
        assert cupy.asarray([[1, 2], [3, 4]], order="F").stride() == (1, 2)
        assert cupy.asarray(0.5).dtype == torch.float64
    assert isinstance(by, cupy.ndarray)
    assert (by.shape, by.device) == ((1,), x.device)
    cupy.RawKernel(SCALE, "scale")((1,), (4,), (x, by))
    assert x.tolist() == [3] * 4


def test_a_reference_takes_an_address(device):
    x, by = torch.ones(4, device=device), torch.tensor([3.0], device=device)
    arguments = (x.data_ptr(), by.data_ptr()) if x.is_cuda else (x, by)
    cupy.RawKernel(SCALE, "scale")((1,), (4,), arguments)
    assert x.tolist() == [3] * 4


def test_a_record_is_a_vector_or_a_struct(device):
    source = """struct P { int n; float s; };
    extern "C" __global__ void f(float* o, float2 v, P p) { *o = v.x + 10 * v.y + p.n * p.s; }"""
    out = poisoned(1, device=device)
    vector = np.array([(1, 2)], [("x", "f4"), ("y", "f4")])
    cupy.RawKernel(source, "f")((1,), (1,), (out, vector, np.array([(4, 25)], "i4,f4")))
    assert out.item() == 121


def test_the_old_names_of_pythons_numbers_are_there(device):
    out = poisoned(1, device=device)
    kernel = cupy.RawKernel(
        'extern "C" __global__ void f(float* o, int n, float s) { *o = n * s; }', "f"
    )
    kernel((1,), (1,), (out, cupy.int(3.5), cupy.float("0.5")))
    assert out.item() == 1.5


def test_a_kernel_has_cupys_attributes():
    kernel = cupy.RawKernel('extern "C" __global__ void __launch_bounds__(96) f() {}', "f")
    assert kernel.max_threads_per_block == (96 if torch.cuda.is_available() else 1024)
    assert kernel.attributes["local_size_bytes"] == 0
    assert len(kernel.attributes) == 10
