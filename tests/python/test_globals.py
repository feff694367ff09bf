import pytest
import torch

import cukiln
from samples import poisoned

SOURCE = """
__constant__ float weights[3] = {1, 2, 3};
namespace stats { static __device__ unsigned calls = 10, spare[2]; }
const __device__ int fixed[2] = {4, 5};
struct Pair { short a, b; };
__device__ Pair pair;
template <typename T> __global__ void weigh(T* x) {
    x[threadIdx.x] *= weights[threadIdx.x];
    atomicAdd(&stats::calls, 1);
}
__global__ void report(int* out) { *out = stats::calls + fixed[pair.b]; }
__global__ void bump() { ++stats::calls; }
"""


@pytest.fixture
def mod():
    return cukiln.module(SOURCE)


def weighed(mod, dtype, device):
    x = torch.ones(3, dtype=dtype, device=device)
    mod.weigh[1, 3](x)
    return x.tolist()


def test_a_constant_reaches_kernels_compiled_before_and_after(mod, device):
    assert weighed(mod, torch.float32, device) == [1, 2, 3]
    values = torch.randn(6, device=device)[::2]
    mod.set_global("weights", values)
    assert weighed(mod, torch.float32, device) == values.tolist()
    assert weighed(mod, torch.float64, device) == values.tolist()
    assert torch.equal(mod.get_global("weights", torch.float32, device), values)


def test_all_kernels_of_a_module_share_one_variable(mod, device):
    weighed(mod, torch.float32, device)
    weighed(mod, torch.float64, device)
    mod.bump.configure(device=device)[1, 1]()
    mod.set_global("pair", torch.tensor([0, 1], dtype=torch.int16))
    out = poisoned(1, dtype=torch.int32, device=device)
    mod.report[1, 1](out)
    assert out.item() == 10 + 3 + 3 + 1 + 5
    assert mod.get_global("stats::calls", torch.int32, device).tolist() == [17]
    mod.set_global("calls", torch.tensor(0, dtype=torch.int32), device)
    weighed(mod, torch.float64, device)
    assert mod.get_global("calls", torch.int32, device).tolist() == [3]


def test_two_modules_of_one_source_share_nothing(mod, device):
    weighed(mod, torch.float32, device)
    assert cukiln.module(SOURCE).get_global("calls", torch.int32, device).tolist() == [10]


def test_a_launch_with_no_tensor_goes_to_the_default_device(mod):
    mod.bump[1, 1]()
    value = mod.get_global("calls", torch.int32)
    assert (value.item(), value.is_cuda) == (11, torch.cuda.is_available())


@pytest.mark.gpu
def test_each_device_has_its_own_copy(mod):
    mod.set_global("weights", torch.full((3,), 7.0))
    mod.set_global("weights", torch.full((3,), 9.0), device="cpu")
    assert weighed(mod, torch.float32, "cuda") == [7] * 3
    assert weighed(mod, torch.float32, "cpu") == [9] * 3
    assert mod.get_global("calls", torch.int32, "cuda").tolist() == [13]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("weights", torch.zeros(3, dtype=torch.int32), "float32"),
        ("weights", torch.zeros(4), "3 elements"),
        ("weights", [1.0, 2.0, 3.0], "torch.tensor"),
        ("fixed", torch.zeros(2, dtype=torch.int32), "const"),
        ("weight", torch.zeros(3), "one of weights, stats::calls"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_and_nothing_changes(
    mod, device, name, value, message
):
    with pytest.raises(cukiln.ArgumentError, match=message):
        mod.set_global(name, value, device)
    assert weighed(mod, torch.float32, device) == [1, 2, 3]
    assert mod.get_global("fixed", torch.int32, device).tolist() == [4, 5]


@pytest.mark.parametrize(
    ("declaration", "place"),
    [
        ("template <typename T> struct Box { int n; }; __device__ Box<const int> g;", "g.n"),
        ("__device__ struct { const int* p; int n; } g;", "g.n"),
        ("__device__ struct { const int k = 1; int n = 0; } g;", "g.n"),
        ("__device__ union __align__(8) { const char* p; int n; } h, g;", "g.n"),
        ("__device__ int *const first = nullptr, g = 0;", "g"),
    ],
)
def test_a_const_elsewhere_in_its_declaration_leaves_a_variable_shared(device, declaration, place):
    mod = cukiln.module(f"""{declaration}
        __global__ void put(int* x) {{ {place} = *x; }}
        __global__ void take(int* x) {{ *x = {place}; }}""")
    given, taken = torch.tensor([[7], [-1]], dtype=torch.int32, device=device)
    mod.put[1, 1](given)
    mod.take[1, 1](taken)
    assert taken.item() == 7


def test_a_managed_variable_is_refused_for_a_gpu_with_the_way_out():
    kernel = cukiln.kernel("__managed__ int g; __global__ void put(int* x) { g = *x; }")
    with pytest.raises(cukiln.CompileError, match="Make it __device__"):
        kernel.compile("sm_90")
