"""NumPy's arrays, those of other libraries, and pinned tensors."""

import ctypes

import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

import cukiln
from samples import add

first = cukiln.kernel("""
template <class T> __global__ void first(T* out, cukiln::View<T, 2> x, float by) {
    out[threadIdx.x] = x(threadIdx.x, 0) * by;
}""")
late = cukiln.kernel("""__global__ void late(float* out, const float* x) {
    for (long start = clock64(); clock64() - start < 20000000;) {}
    out[threadIdx.x] = x[threadIdx.x] + 1;
}""")


class Exported:
    """An array of a library that speaks nothing but DLPack."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


@pytest.mark.parametrize("dtype", ["int8", "uint32", "int64", "float16", "float64", "complex64"])
def test_numpy_arrays_run_on_the_cpu(dtype):
    a, b = (50 * np.random.default_rng(0).random((2, 9))).astype(dtype)
    out = np.full(9, 111, dtype)
    add[1, 9](out, a, torch.from_numpy(b), 9)
    assert np.array_equal(out, a + b)


def test_an_array_has_any_strides_for_a_view_and_one_element_is_a_number():
    x, out = np.random.default_rng(0).random((4, 3))[::-1, ::-2], np.full(4, np.nan)
    first[1, 4](out, x, np.array([2.0]))
    assert np.array_equal(out, 2 * x[:, 0])
    one = np.zeros(1)
    add[1, 1](one, np.ones(1), np.ones(1), np.array(1))
    assert one == 2


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros(8, "f4")[::2], "a contiguous tensor.*ascontiguousarray"),
        (np.zeros(4, "f8"), r'an array of float64.*astype\("float32"\)'),
        (np.zeros(4, "i4,f4"), r'32 bytes.*view\("uint8"\)'),
        (np.zeros(4, ">f4"), "a NumPy array of >f4"),
        (np.zeros(4, object), "a NumPy array of object"),
        (np.zeros(4, "i1,f4")["f1"], "no multiples of its elements"),
        (np.zeros(17, "u1")[1:].view("f4"), r"aligned to 4 bytes.*copy\(\)"),
    ],
)
def test_an_array_is_checked_as_a_tensor_is(array, message):
    with pytest.raises(cukiln.ArgumentError, match=f"(?s)'a'.*{message}"):
        add[1, 4](torch.zeros(4), array, torch.zeros(4), 4)


@pytest.mark.parametrize("wrap", [np.asarray, Exported])
def test_a_read_only_array_is_read_and_never_written(wrap):
    frozen, out = np.frombuffer(np.ones(4).tobytes()), np.zeros(4)
    first[1, 4](out, wrap(frozen.reshape(4, 1)), 3)
    assert out.tolist() == [3] * 4
    with pytest.raises(cukiln.ArgumentError, match=r"(?s)'out'.*a read-only one"):
        first[1, 4](wrap(frozen), out.reshape(4, 1), 3)
    assert frozen.tolist() == [1] * 4


def test_any_dlpack_array_runs_on_its_device(device):
    a, b, out = torch.randn(3, 9, device=device)
    add[1, 9](Exported(out), Exported(a), b, 9)
    torch.testing.assert_close(out, a + b)


def test_a_dlpack_array_can_be_tuned_on(device):
    a, out = torch.randn(2, 9, device=device)
    expected = out + a
    tuned = cukiln.autotune(add, [{"A": 1}, {"A": 2}], key=["out"])
    tuned[1, 9](Exported(out), Exported(out), Exported(a), 9)
    torch.testing.assert_close(out, expected)
    assert list(tuned.best) == [(device, (torch.float32,) * 3, ((9,),))]


def test_a_graph_refuses_an_array_but_takes_its_number():
    def model(x, other):
        out = torch.empty_like(x)
        add[1, 4](out, x, other, np.array([4]))
        return out

    x = torch.randn(4)
    assert torch.equal(make_fx(model)(x, x + 1)(x, -x), torch.zeros(4))
    with pytest.raises(cukiln.ArgumentError, match=r"(?s)'b'.*recorded in a graph.*an array"):
        make_fx(lambda x: model(x, np.ones(4, "f4")))(x)


def test_a_tuned_kernel_restores_an_array():
    out = np.zeros(4, "f4")
    cukiln.autotune(add, [{"A": 1}, {"A": 2}], key=["out"])[1, 4](out, out, np.ones(4, "f4"), 4)
    assert out.tolist() == [1] * 4


class Unsigned(Exported):
    """It gives a negative stride as some releases of CuPy do."""

    def __dlpack__(self, **options):
        capsule = self._array.__dlpack__()
        prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        strides = ctypes.POINTER(ctypes.c_int64).from_address(tensor + 32)
        strides[0] = self._array.strides[0] % 2**64 // self._array.itemsize
        return capsule


def test_a_stride_that_was_taken_for_unsigned_is_negative():
    x, out = np.random.default_rng(0).random((4, 3))[::-1], np.full(4, np.nan)
    with cukiln.debug():
        first[1, 4](out, Unsigned(x), 2.0)
    assert np.array_equal(out, 2 * x[:, 0])


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "u1"])
@pytest.mark.parametrize("is_bare", [False, True])
def test_a_tuned_kernel_restores_an_array_that_runs_backwards(device, is_bare, dtype):
    library = np if device.type == "cpu" else pytest.importorskip("cupy")
    expected, added = (50 * np.random.default_rng(0).random((2, 5, 6))).astype(dtype)
    whole, x = library.array(expected), library.array(added)[:4, ::-2][::-1]
    # A source of this case's own, as a winner in the cache would spare it the trials.
    kernel = cukiln.kernel(f"""template <class T>
    __global__ void k{int(is_bare)}(cukiln::View<T, 2> y, cukiln::View<const T, 2> x) {{
        y(blockIdx.x, threadIdx.x) += x(blockIdx.x, threadIdx.x);
    }}""")
    arrays = whole[:0:-1, ::2], x
    tuned = cukiln.autotune(kernel, [{"A": 1}, {"A": 2}], key=["y", "x"])
    tuned[4, 3](*(map(Exported, arrays) if is_bare else arrays))
    expected[:0:-1, ::2] += added[:4, ::-2][::-1]
    assert whole.tolist() == expected.tolist()
    assert [key[2] for key in tuned.best] == [((4, 3), (4, 3))]


@pytest.mark.gpu
@pytest.mark.parametrize("wrap", [lambda array: array, Exported], ids=["cupy", "dlpack"])
def test_a_launch_is_ordered_with_an_arrays_own_stream(wrap):
    cupy = pytest.importorskip("cupy")
    theirs = cupy.cuda.Stream(non_blocking=True)
    with theirs:
        x, out = cupy.zeros(4, "f4"), cupy.zeros(4, "f4")
        for value in (1, 2):
            with torch.cuda.stream(torch.cuda.ExternalStream(theirs.ptr)):
                torch.cuda._sleep(20_000_000)
            x.fill(value)
            with torch.cuda.stream(torch.cuda.Stream()):
                late[1, 4](wrap(out), wrap(x))
            assert out.get().tolist() == [value + 1] * 4


@pytest.mark.gpu
def test_a_gpu_uses_a_pinned_tensor_which_lives_until_it_has_run():
    outs = torch.zeros(3, 4, device="cuda")
    for value, out in enumerate(outs):
        late[1, 4](out, torch.full((4,), float(value), pin_memory=True))
    back = torch.zeros(4, pin_memory=True)
    late[1, 4](back, outs[2])
    torch.cuda.synchronize()
    assert (outs[:, 0].tolist(), back.tolist()) == ([1, 2, 3], [4] * 4)
    with pytest.raises(cukiln.ArgumentError, match=r"(?s)'x'.*a tensor on cuda:0"):
        late[1, 4](outs[0], torch.zeros(4))
