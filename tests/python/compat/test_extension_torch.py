"""Extensions that use PyTorch. Each build is slow, so each covers much."""

import ctypes

import pytest
import torch

import cukiln
from cukiln import _native
from cukiln.compat.cpp_extension import load, load_inline
from extension_cases import needs_nvcc, write

pytestmark = pytest.mark.slow

HOST = """
#include <THC/THC.h>

void scale_on_gpu(at::Tensor out, at::Tensor x, int threads);

void scale(torch::Tensor out, torch::Tensor x, int threads) {
    AT_CHECK(out.type().is_cuda() == x.type().is_cuda(), "needs one device");
    scale_on_gpu(out, x, threads);
}

torch::Tensor trainable(std::vector<int64_t> shape) {
    return torch::ones(shape, torch::dtype(torch::kFloat64).requires_grad(true));
}

double total(torch::Tensor x) {
    THArgCheck(x.dim() == 1, 1, "%d dimensions", int(x.dim()));
    double sum = 0;
    AT_DISPATCH_FLOATING_TYPES(x.type(), "total", [&] {
        for (int i = 0; i < x.numel(); ++i) sum += abs(x.data<scalar_t>()[i]);
    });
    return sum;
}

TORCH_LIBRARY(cukiln_test_extension, m) { m.def("total", total); }

PYBIND11_MODULE(other_name, m) {
    m.def("scale", &scale, py::arg("out"), py::arg("x"), py::arg("threads") = 128);
    m.def("total", &total);
}
"""

DEVICE = """
#include <torch/extension.h>

template <typename scalar_t>
__global__ void scale_kernel(scalar_t* out, const scalar_t* x, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = 3 * x[i];
}

void scale_on_gpu(at::Tensor out, at::Tensor x, int threads) {
    AT_DISPATCH_FLOATING_TYPES(x.type(), "scale", ([&] {
        scale_kernel<<<1, threads>>>(out.data<scalar_t>(), x.data<scalar_t>(), x.numel());
    }));
}
"""


# PyTorch ends a process that loads its operators twice.
@pytest.fixture(scope="session")
def old(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TORCH_EXTENSIONS_DIR", str(tmp_path_factory.mktemp("root")))
        patch.setenv("TORCH_CUDA_ARCH_LIST", "3.5;7.5")
        patch.setenv("CUKILN_NVCC", "always")
        with pytest.warns(UserWarning, match="sm_35"):
            return load_inline("old", HOST, DEVICE, functions=["trainable", "scale"])


@needs_nvcc
def test_old_spellings_keep_their_meaning(old):
    x = torch.randn(50, dtype=torch.float64)
    assert old.total(x) == pytest.approx(x.abs().sum().item())
    assert torch.ops.cukiln_test_extension.total(x) == old.total(x)
    with pytest.raises(RuntimeError, match="invalid argument 1: 2 dimensions"):
        old.total(x[None])


@needs_nvcc
def test_functions_join_the_sources_own_module(old):
    made = old.trainable([2, 3])
    assert (made.requires_grad, made.dtype, made.shape) == (True, torch.float64, (2, 3))
    assert "threads" in old.scale.__doc__


@needs_nvcc
def test_a_failed_launch_names_the_kernel_and_its_callers(old):
    x = torch.zeros(1, device="cuda" if torch.cuda.is_available() else "cpu")
    named = r"scale_kernel<float>\(\): the launch failed, in scale_on_gpu\(\), in scale\(\)\n"
    with pytest.raises(cukiln.LaunchError, match=named):
        old.scale(x, x, threads=2000)


@needs_nvcc
@pytest.mark.gpu
def test_a_stale_list_of_targets_still_runs(old):
    x = torch.randn(1000, device="cuda")
    out = torch.full_like(x, torch.nan)
    old.scale(out, x)
    assert torch.equal(out, 3 * x)
    major, minor = torch.cuda.get_device_capability()
    assert _native.gpu_code(old.__file__)[0] == {75, 10 * major + minor}
    with pytest.raises(RuntimeError, match="needs one device"):
        old.scale(out, x.cpu())


def test_a_source_gets_more_headers_when_it_needs_them(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(tmp_path))
    files = {
        "adds.cpp": "#include <ATen/ATen.h>\nat::Tensor twice(at::Tensor x) { return x + x; }",
        "unusual.cpp": """
            #include <ATen/ATen.h>
            at::Tensor twice(at::Tensor);
            extern "C" int twice_the_configs_length() {
                return twice(c10::scalar_to_tensor(int(at::show_config().size()))).item<int>();
            }
        """,
    }
    library = ctypes.CDLL(load("more", write(tmp_path, files), is_python_module=False))
    assert library.twice_the_configs_length() == 2 * len(torch.__config__.show())
