"""Extensions of several files, with objects and libraries, built with no nvcc."""

import os
import re

import pytest
import torch

import cukiln
from cukiln.compat.cpp_extension import load
from extension_cases import NVCC, needs_nvcc, run, write
from processes import run_python

BINDING = """
extern "C" void launch(float* x, int n);
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
    m.def("twice", [](at::Tensor x, int n) { launch(x.data_ptr<float>(), n); });
}"""
LAUNCHER = """
__global__ void twice(float* x) { x[threadIdx.x] *= 2; }
extern "C" void launch(float* x, int n) { twice<<<1, n>>>(x); }"""


@pytest.fixture(autouse=True)
def _no_nvcc(monkeypatch, tmp_path):
    monkeypatch.setenv("CUKILN_NVCC", "never")
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(tmp_path / "root"))


def check(module, device):
    x = torch.randn(100, device=device)
    expected = 2 * x
    module.twice(x, len(x))
    assert torch.equal(x, expected)


def test_only_the_file_that_changed_is_compiled_again(tmp_path):
    files = {
        "bind.cc": 'int a(); int b(); PYBIND11_MODULE(x, m) { m.def("sum", [] { return a() + b(); }); }',
        "a.c": "int a() { return 1; }",
        "b.cu": '#include "b.h"\nint b() { return kB; }',
    }
    code = """
        import sys
        from cukiln.compat.cpp_extension import load
        print(load("parts", sys.argv[1:]).sum())
    """
    sources, found = write(tmp_path, files), []
    for value in (10, 20):
        write(tmp_path, {"b.h": f"constexpr int kB = {value};"})
        result = run_python(code, *sources, env={"CUKILN_LOG": "1"})
        found.append(
            (result.stdout, sorted(re.findall(r"compiled the object of (\S+)", result.stderr)))
        )
    assert found == [("11\n", ["a.c", "b.cu", "bind.cc"]), ("21\n", ["b.cu"])]


def test_a_library_of_operators(tmp_path, device):
    binding = BINDING.replace("PYBIND11_MODULE", "TORCH_LIBRARY").replace(
        "int n) {", "int64_t n) {"
    )
    sources = write(
        tmp_path, {"a.cpp": binding.replace("TORCH_EXTENSION_NAME", "only_ops"), "a.cu": LAUNCHER}
    )
    flags = ["-Xptxas -O3", "--extra-device-vectorization"]
    path = load("only_ops", sources, extra_cuda_cflags=flags, is_python_module=False)
    assert os.path.isfile(path)
    check(torch.ops.only_ops, device)


@pytest.mark.parametrize("flags", ["{}/plain.o", "-L{} -lstatic", "-L{} -lshared"])
def test_host_objects_and_libraries_are_linked_and_followed(tmp_path, flags):
    sources = write(tmp_path, {"bind.cpp": BINDING})
    for factor in (2, 3) if "shared" not in flags else (2,):
        write(
            tmp_path,
            {"plain.c": f"void launch(float* x, int n) {{ while (n--) x[n] *= {factor}; }}"},
        )
        run(tmp_path, "cc", "-fPIC", "-c", "plain.c")
        run(tmp_path, "ar", "rcs", "libstatic.a", "plain.o")
        run(tmp_path, "cc", "-shared", "plain.o", "-o", "libshared.so")
        module, x = load("plain", sources, extra_ldflags=[flags.format(tmp_path)]), torch.ones(2)
        module.twice(x, 2)
        assert x.tolist() == [factor] * 2
    with pytest.raises(Exception, match="whose launches cukiln cannot see"):
        torch.compile(lambda x: module.twice(x, 2), fullgraph=True, backend="eager")(x)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    doubled = "__device__ float doubled(float x) { return 2 * x; }"
    write(folder, {"launcher.cu": LAUNCHER, "doubled.cu": doubled, "bind.cpp": BINDING})
    major, minor = torch.cuda.get_device_capability() if torch.cuda.is_available() else (9, 0)
    run(folder, NVCC, f"-arch=sm_{major}{minor}", "-c", "launcher.cu", "-Xcompiler", "-fPIC")
    run(folder, "ar", "rcs", "libkernels.a", "launcher.o")
    run(folder, NVCC, f"-arch=sm_{major}{minor}", "-dc", "doubled.cu")
    return folder


@needs_nvcc
@pytest.mark.parametrize("flags", ["{}/launcher.o", "-L{} -lkernels -lcudart"])
def test_what_nvcc_built_launches_and_a_refused_launch_raises(built, flags):
    module = load("linked", built / "bind.cpp", extra_ldflags=[flags.format(built)])
    device = "cuda" if torch.cuda.is_available() else "cpu"
    with pytest.raises(cukiln.LaunchError, match=r"twice\(\): the launch failed"):
        module.twice(torch.empty(2000, device=device), 2000)
    if device == "cuda":
        check(module, device)


@needs_nvcc
def test_kernels_call_relocatable_code(built, tmp_path):
    launcher = "__device__ float doubled(float);" + LAUNCHER.replace(
        "*= 2", "= doubled(x[threadIdx.x])"
    )
    sources = [built / "bind.cpp", *write(tmp_path, {"calls.cu": launcher}), built / "doubled.o"]
    module = load("relocatable", sources)
    if torch.cuda.is_available():
        check(module, "cuda")
    with pytest.raises(cukiln.CompileError, match="doubled"):
        check(module, "cpu")


def test_an_object_that_knows_pytorchs_tensors_is_left_to_pytorchs_headers(tmp_path):
    text = "namespace at { struct Tensor { int dim() const; }; } int rank(at::Tensor& x) { return x.dim(); }"
    sources = write(tmp_path, {"bind.cpp": BINDING, "theirs.cpp": text})
    run(tmp_path, "c++", "-c", "theirs.cpp")
    with pytest.raises(cukiln.CompileError, match="built against PyTorch's headers"):
        load("theirs", [sources[0], tmp_path / "theirs.o"])


def test_each_source_has_its_own_copy_of_a_headers_variable(tmp_path, device):
    header = """__constant__ float by, unused[2];
    template <int> __global__ void scale(float* x) { *x *= by; }
    template <int N> void set(float value) { cudaMemcpyToSymbol(by, &value, sizeof value); }"""
    source = """#include "shared.cuh"
    void set_N(float value) { set<N>(value); }
    void run_N(at::Tensor x) { scale<N><<<1, 1>>>(x.data_ptr<float>()); }"""
    write(tmp_path, {"shared.cuh": header})
    module = cukiln.load(*write(tmp_path, {f"{n}.cu": source.replace("N", n) for n in "12"}))
    x = torch.ones(1, device=device)
    module.set_1(2.0), module.set_2(5.0), module.run_1(x), module.run_2(x)
    assert x.item() == 10


def test_a_library_of_operators_may_define_an_empty_module(tmp_path):
    text = """
    #include <Python.h>
    static int64_t imports;
    PyMODINIT_FUNC PyInit_empty() {
        static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "empty", NULL, -1, METHODS};
        return ++imports, PyModule_Create(&definition);
    }
    TORCH_LIBRARY(with_empty_module, m) { m.def("imports", [] { return imports; }); }"""
    sources = write(tmp_path, {"empty.cpp": text})
    load(
        "empty",
        sources,
        ["-DMETHODS=NULL", "--fast-math", "-flto"],
        None,
        ["-flto", "-static-libgcc"],
    )
    assert torch.ops.with_empty_module.imports() == 1
    with pytest.raises(cukiln.CompileError):
        load("empty", sources, ["-DMETHODS=(PyMethodDef*)8"])


def test_a_header_is_plain_cpp_in_one_source_and_cuda_in_another(tmp_path, device):
    header = """
    #ifdef __CUDACC__
    #define GLOBAL __global__
    #else
    #define GLOBAL
    #endif
    template <bool IsKernel> GLOBAL void fill(float* x) { *x = 1 + IsKernel; }"""
    plain = """#include "fill.h"
    void launch(at::Tensor x);
    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
        m.def("launch", launch).def("call", [] { float x; return fill<false>(&x), x; });
    }"""
    cuda = '#include "fill.h"\nvoid launch(at::Tensor x) { fill<true><<<1, 1>>>(x.data_ptr<float>()); }'
    module = load("both", write(tmp_path, {"fill.h": header, "a.cpp": plain, "b.cu": cuda})[1:])
    module.launch(x := torch.zeros(1, device=device))
    assert (module.call(), x.item()) == (1, 2)


def test_each_side_leaves_out_what_only_the_other_can_compile(device):
    module = cukiln.module("""
    __host__ __device__ inline int first(std::vector<int>& items) { return items[0]; }
    __host__ __device__ inline int first(const int* items) { return items[0]; }
    namespace scans {
    template <class T> struct Warp { T cells[3]; };
    template <class T> struct Block {
        using Warp = Warp<T>;
        struct Storage { Warp warps[2]; };
        Storage& storage;
        unsigned lane;
        __device__ Block(Storage& storage) : storage(storage), lane(threadIdx.x) {}
    };
    }
    __global__ void lanes(int* x) {
        __shared__ scans::Block<int>::Storage storage;
        x[1 + threadIdx.x] = first(x) + scans::Block<int>(storage).lane;
    }
    int run(at::Tensor x) {
        lanes<<<1, 2>>>(x.data_ptr<int>());
        std::vector<int> sizes = {sizeof(scans::Block<int>::Storage)};
        return first(sizes);
    }""")
    x = torch.tensor([5, 0, 0], dtype=torch.int32, device=device)
    assert (module.run(x), x.tolist()) == (24, [5, 5, 6])


def test_a_message_takes_what_a_stream_would_convert():
    module = cukiln.module("""
    std::string text() { return c10::str(cudaErrorInvalidValue, ' ', (int*)nullptr, ' ', (int*)16, ' ', at::Half(1.5f)); }""")
    assert module.text() == "1 0 0x10 1.5"


def test_a_kernel_takes_a_tensors_info(device):
    module = cukiln.module("""
    using namespace at::cuda::detail;
    __global__ void gather(float* out, TensorInfo<const float, int> x) {
        out[threadIdx.x] = x.data[IndexToOffset<const float, int, -1>::get(threadIdx.x, x)];
    }
    void flat(at::Tensor out, at::Tensor x) {
        TORCH_CHECK(canUse32BitIndexMath(x));
        gather<<<1, x.numel()>>>(out.data_ptr<float>(), getTensorInfo<const float, int>(x));
        CubDebugExit(cudaGetLastError());
    }""")
    x = torch.randn(4, 5, 6, device=device).permute(2, 0, 1)[::2]
    module.flat(out := torch.full((x.numel(),), torch.nan, device=device), x)
    assert torch.equal(out, x.flatten())


def test_a_function_of_cublas_has_a_type_and_an_address():
    module = cukiln.module("""
    bool differ() { decltype(cublasSscal)* chosen = &cublasSscal; return (void*)chosen != (void*)&cublasDscal; }""")
    assert module.differ()


def test_ndebug_takes_an_assertion_away():
    source = "int calls() { int count = 0; assert(++count); return count; }"
    assert [cukiln.module(source, flags=flags).calls() for flags in ([], ["-DNDEBUG"])] == [1, 0]
