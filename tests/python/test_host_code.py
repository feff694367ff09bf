"""What lies between the kernels of a real file, and must not get in their way."""

import pytest
import torch

import cukiln
from samples import poisoned

WRAPPER = "\nvoid launch(at::Tensor x) { k<<<1, 1>>>(x.data_ptr<int>()); }"
PLAIN = "__global__ void k(int* x) { *x = 7; }"

# Each kernel `k` writes 7.
SOURCES = {
    "constructor_from_tensors": """
        using torch::Tensor;
        struct Spec { Tensor values; };
        struct Packed {
            Packed(Spec& spec) : count(spec.values.size(0)) {}
            __device__ Packed(int count) : count(count) {}
            ~Packed() { release(count); }
            Tensor unpack() const;
            using Owner = std::shared_ptr<Spec>;
            static constexpr at::ScalarType dtype = at::kInt;
            int count;
        };
        __global__ void k(int* x) { *x = Packed(7).count; }""",
    "marks_on_the_prototypes_only": """
        struct Line {
            __host__ __device__ Line(int const slope);
            Line(Settings settings);
            __host__ __device__ ~Line();
            __device__ int at(int, int shift = 1) const;
            int slope;
        };
        Line::Line(int s) : slope(s) {}
        Line::Line(Settings settings) : slope(settings.slope) {}
        Line::~Line() {}
        int Line::at(int x, int shift) const { return slope * x + shift; }
        __device__ int two(const int*);
        int two(const int* unused) { return 2; }
        __global__ void k(int* x) { *x = Line(3).at(two(x)); }""",
    "empty_constructor": """
        struct Cell { Cell() {} int value; };
        __global__ void k(int* x) { __shared__ Cell cell; cell.value = 7; *x = cell.value; }""",
    "host_names_as_variables": """
        static Timer timer;
        int step(Options options) { return options.step; }
        __global__ void k(int* x) { int timer = 3, step = 4; *x = timer + step; }""",
    "host_operator": "Image operator+(Image a, Image b) { return blend(a, b); }" + PLAIN,
    "host_specialization": """
        template <class T> struct Size { static const int value = 7; };
        template <> struct Size<at::Tensor> { static const int value = 0; };
        __global__ void k(int* x) { *x = Size<int>::value; }""",
    "assertion_about_a_host_type": """
        struct State { std::mutex lock; };
        static_assert(sizeof(State) > 1);"""
    + PLAIN,
    "library_namespaces": "using namespace std; using namespace at::native;"
    "namespace py = pybind11; using namespace thrust;" + PLAIN,
    "registration_and_instantiation": """
        template <class T> void run(T* x) { k<<<1, 1>>>(x); }
        template void run<int>(int*);
        REGISTER_DEVICE_IMPL(run, CUDA, run_cuda)
        TORCH_LIBRARY_IMPL(ops, CUDA, m) { m.impl("run", &run<int>); }"""
    + PLAIN,
    "marks_for_host_compilers": "#ifndef __global__\n#define __global__\n#endif\n" + PLAIN,
    "processor_test": """
        #if defined(__x86_64__) || defined(__aarch64__) || defined(__SSE2__)
        __m128 fast(__m128 v) { return v; }
        #endif
        """
    + PLAIN,
    "unnamed_outer_namespace": "namespace { namespace device {" + PLAIN + "} }",
    "stream_among_parameters": """
        struct Params { int value; cudaStream_t stream; };
        __global__ void k(int* x) { *x = Params{7}.value; }""",
    "stub_that_nothing_calls": """
        __device__ inline double pick(double*) {}
        __device__ inline int pick(int*) { return 7; }
        __global__ void k(int* x) { *x = pick(x); }""",
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_kernel_runs_among_host_code(device, name):
    x = poisoned(1, dtype=torch.int32, device=device)
    cukiln.kernel(SOURCES[name] + WRAPPER)[1, 1](x)
    assert x.item() == 7


@pytest.mark.parametrize(
    "source",
    [
        "int factor = 1; __global__ void k(int* x) { *x = factor; }",
        "struct Twice { Twice(int v) : v(2 * v) {} int v; };"
        "__global__ void k(int* x) { *x = Twice{1}.v; }",
        "const int kTile = 30; static_assert(kTile % 32 == 0);" + PLAIN,
    ],
    ids=["host_variable", "host_constructor", "false_assertion"],
)
def test_what_nvcc_refuses_is_not_run_with_another_meaning(device, source):
    with pytest.raises(cukiln.CompileError):
        cukiln.kernel(source + WRAPPER)[1, 1](poisoned(1, dtype=torch.int32, device=device))


def test_with_no_host_code_the_marks_may_be_left_out(device):
    x = poisoned(1, dtype=torch.int32, device=device)
    cukiln.kernel("""
        struct Twice { Twice(int v); int v; };
        Twice::Twice(int v) : v(2 * v) {}
        int next(int v) { return v + 1; }
        __global__ void k(int* x) { *x = next(Twice{3}.v); }""")[1, 1](x)
    assert x.item() == 7


def test_an_operator_with_template_arguments_is_no_launch(device):
    x = poisoned(1, dtype=torch.int32, device=device)
    cukiln.kernel("""
        template <class T> struct Bits { T value; };
        template <class T> T operator<<(Bits<T> a, int n) { return a.value << n; }
        int six() { return operator<<<int>(Bits<int>{3}, 1); }
        __global__ void k(int* x) { *x = six() + 1; }""")[1, 1](x)
    assert x.item() == 7
