import pytest
import torch

import cukiln
from samples import add, poisoned

fill = cukiln.kernel("""
struct Negate { __device__ static int apply(int x) { return -x; } };
struct Keep { __device__ static int apply(int x) { return x; } };
template <typename T, int VALUE, typename Op = Keep, int TWICE = 2 * VALUE, bool BOTH = true>
__global__ void fill(T* out) { out[0] = Op::apply(VALUE); out[1] = BOTH ? TWICE : 0; }""")


@pytest.mark.parametrize(
    "dtype",
    [torch.uint8, torch.int64, torch.float16, torch.bfloat16, torch.float64, torch.complex64],
)
def test_a_type_is_deduced_from_the_tensors(device, dtype):
    a, b = (torch.rand(2, 70, device=device) * 100).to(dtype)
    out = poisoned(70, dtype=dtype, device=device)
    add[2, 64](out, a, b, 70)
    assert torch.equal(out, a + b)


def test_each_parameter_is_deduced_by_itself(device):
    k = cukiln.kernel("""
    template <typename T> using Rows = cukiln::View<const T, 2>;
    template <typename I, typename T, typename R, int N>
    __global__ void k(cukiln::View<int, N> sizes, const I index[], Rows<T> x, c10::complex<R>* z) {
        sizes[0] = sizeof(I); sizes[1] = sizeof(T); sizes[2] = sizeof(R); sizes[3] = N;
    }""")
    sizes = poisoned(4, dtype=torch.int32, device=device)
    others = [torch.zeros(1, 1, dtype=t, device=device) for t in (torch.int16, torch.uint8)]
    k[1, 1](sizes, *others, torch.zeros(1, dtype=torch.complex128, device=device))
    assert sizes.tolist() == [2, 1, 8, 1]


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (lambda: fill.specialize(VALUE=3), [3, 6]),
        (lambda: fill.specialize(torch.float32, -4, "Negate"), [4, -8]),
        (lambda: fill.specialize(VALUE=3).specialize(BOTH=False), [3, 0]),
        (lambda: fill.specialize(VALUE=1).specialize(VALUE="(1 << 3)", T="float"), [8, 16]),
    ],
)
def test_specialize_gives_what_the_tensors_do_not(device, kernel, expected):
    out = poisoned(2, device=device)
    kernel()[1, 1](out)
    assert out.tolist() == expected


def test_a_specialized_type_is_checked_and_not_deduced(device):
    with pytest.raises(cukiln.ArgumentError, match=r"`double\*`"):
        fill.specialize(torch.float64, 1)[1, 1](torch.zeros(2, device=device))


def test_an_explicit_specialization_is_used(device):
    k = cukiln.kernel("""
    template <class T> __global__ void k(T* x) { *x = 1; }
    template <> __global__ void k<double>(double* x) { *x = 2; }
    template __global__ void k<float>(float*);""")
    outs = [poisoned(1, dtype=t, device=device) for t in (torch.float32, torch.float64)]
    for out in outs:
        k[1, 1](out)
    assert [out.item() for out in outs] == [1, 2]


def test_a_scalar_settles_nothing():
    k = cukiln.kernel("template <class T> __global__ void k(float* x, T value) { *x = value; }")
    with pytest.raises(cukiln.ArgumentError, match=r"specialize\(T=torch.float32\)"):
        k[1, 1](torch.zeros(1), 1.0)
    with pytest.raises(cukiln.ArgumentError, match=r"specialize\(VALUE="):
        fill[1, 1](torch.zeros(2))


@pytest.mark.parametrize(
    ("values", "named", "message"),
    [
        ((), {"TILE": 1}, "no such template parameter"),
        ((1,), {}, "a dtype, or one C"),
        ((), {"VALUE": torch.float32}, "an int, a bool"),
        ((), {"VALUE": 1.5}, "a float"),
        ((), {"VALUE": "1, Keep"}, "one C"),
        ((), {"T": "float>); int x = (1"}, "one C"),
        ((torch.int32,), {"T": torch.int32}, "one by position and one by name"),
        ((torch.int32, 1, "Keep", 1, True, 1), {}, "argument 6"),
    ],
)
def test_a_template_argument_that_fits_nothing_is_refused(values, named, message):
    with pytest.raises(cukiln.ArgumentError, match=message):
        fill.specialize(*values, **named)


def test_an_argument_that_its_parameter_cannot_take_is_pointed_to(device):
    with pytest.raises(cukiln.CompileError, match=r"(?s)fill<float, 1.5>.*each template argument"):
        fill.specialize(VALUE="1.5")[1, 1](torch.zeros(2, device=device))


def test_a_default_template_argument_may_compare(device):
    k = cukiln.kernel("""
        template <int N, bool SMALL = N < 16, typename T = std::conditional_t<N < 8, char, long>, int K = 100>
        __global__ void k(int* x) { *x = K * SMALL + sizeof(T); }""")
    x = torch.zeros(1, dtype=torch.int32, device=device)
    for arguments, expected in (({"N": 4}, 101), ({"N": 9, "K": 50}, 58), ({"N": 20}, 8)):
        k.specialize(**arguments)[1, 1](x)
        assert x.item() == expected
