"""Headers, folders and flags around a source mean what they mean to g++ and to nvcc."""

import pickle
import re
import subprocess
import sysconfig

import pytest
from torch.utils.cpp_extension import include_paths

import cukiln
from cukiln.compat.cpp_extension import load
from oracle import TOOLKIT, needs_nvcc, probe, ptx_by_nvcc, stored_in

pytestmark = pytest.mark.no_cross_compile

HEADERS = {
    "a/x.h": "#define X 1",
    "b/x.h": "#define X 2",
    "a/wrapped.h": "#include_next <wrapped.h>\n#define WRAPPED (INNER + 10)",
    "b/wrapped.h": "#define INNER 3",
    "a/math.h": "#include_next <math.h>",
    "a/once.h": '_Pragma("once")\n1,',
}
ONCE = "constexpr char ones[] = {0,\n#include <once.h>\n#include <once.h>\n};"


@needs_nvcc
@pytest.mark.parametrize(
    ("flags", "text", "value"),
    [
        ("-Ia -Ib", "#include <x.h>", "X"),
        ("-isystem a -Ib", "#include <x.h>", "X"),
        ("-Ia -Ib -isystem a", "#include <x.h>", "X"),
        ("-Xcompiler -isystem,b", "#include <x.h>", "X"),
        ("-Xcompiler -isystemb -isystem a", "#include <x.h>", "X"),
        ("-isystem a -Xcompiler -isystemb", "#include <x.h>", "X"),
        ("-Ia -Xcompiler -Ib", "#include <x.h>", "X"),
        ("-Ia -Ia -Ib", "#include <wrapped.h>\n#include <math.h>", "WRAPPED"),
        ("-Ia", ONCE, "sizeof(ones)"),
        ("-DX=22 -Xcompiler -DX=1", "", "X"),
        ("-DX=5 -Xcompiler -UX -Xcompiler -DY=1 -Xcompiler -UY,-DY=2", "", "X * Y"),
    ],
)
def test_a_kernel_sees_what_it_sees_under_nvcc(tmp_path, flags, text, value):
    for name, header in HEADERS.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(header + "\n")
    words = [re.sub("[ab]$", rf"{tmp_path}/\g<0>", word) for word in flags.split()]
    source = text + probe([value])
    expected = stored_in(ptx_by_nvcc(source, words))
    kernel = cukiln.kernel(source, flags=words)
    for each in (kernel, pickle.loads(pickle.dumps(kernel))):
        assert stored_in(each.compile("sm_90").ptx) == expected


def test_a_next_header_that_is_missing_is_an_error(tmp_path):
    (tmp_path / "alone.h").write_text("#include_next <alone.h>\n")
    with pytest.raises(cukiln.CompileError, match=r"cannot find the header <alone\.h>"):
        cukiln.module("#include <alone.h>", include_dirs=[tmp_path])


def by_the_drop_in(folder, text, flags=()):
    """What `told` of a plain source returns."""
    (folder / "plain.cpp").write_text(text)
    (folder / "binding.cpp").write_text(
        '#include <torch/extension.h>\nint told();\nPYBIND11_MODULE(m, m) { m.def("told", told); }'
    )
    sources = [folder / "plain.cpp", folder / "binding.cpp"]
    return load("surrounded", sources, extra_cflags=[*flags]).told()


def by_gcc(folder, text, flags=()):
    """The same against the real headers. It must be a constant."""
    folders = [*include_paths(), TOOLKIT / "include", sysconfig.get_path("include")]
    command = ["c++", "-std=c++20", "-DTORCH_API_INCLUDE_EXTENSION_H", "-fsyntax-only", *flags]
    source = f"{text}\ntemplate <int> struct Told;\nTold<kTold> told_as;"
    result = subprocess.run(
        [*command, *(f"-I{each}" for each in folders), "-xc++", "-"],
        input=source,
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.stderr.count(" error: ") == 1, result.stderr
    return int(result.stderr.partition("Told<")[2].partition(">")[0])


TOLD = "\nint told() { return kTold; }"


@needs_nvcc
@pytest.mark.slow
@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ("cmath cstdlib", 80),
        ("math.h", 41),
        ("cmath stdlib.h", 81),
        (
            "torch/types.h torch/library.h ATen/Parallel.h ATen/Dispatch.h cuda.h cuda_runtime.h cuda_fp16.h",
            81,
        ),
        ("cmath Python.h", 41),
    ],
)
def test_plain_code_has_the_overloads_of_its_own_headers(tmp_path, headers, expected):
    text = "".join(f"#include <{each}>\n" for each in headers.split())
    text += "constexpr int kTold = 10 * sizeof(sqrt(1.f)) + (decltype(abs(1.f))(0.5) > 0);" + TOLD
    assert by_the_drop_in(tmp_path, text) == by_gcc(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("constexpr int kAll[] = {DIMS}, kTold = sizeof(kAll);", ["-DDIMS=2,N", "-DN=3"]),
        ("constexpr int kAll[] = {DIMS}, kTold = sizeof(kAll);", ["-D", "DIMS=2,N,N", "-DN=3"]),
        (
            "#ifdef TORCH_CHECK\nconstexpr int kTold = 1;\n#else\nconstexpr int kTold = 2;\n#endif",
            [],
        ),
    ],
)
def test_plain_code_has_the_macros_that_it_has_under_gcc(tmp_path, text, flags):
    assert by_the_drop_in(tmp_path, text + TOLD, flags) == by_gcc(tmp_path, text, flags)
