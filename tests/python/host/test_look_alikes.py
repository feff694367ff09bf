"""cukiln's headers against PyTorch's: one source is built with both, and must do the same."""

import re
import warnings
from pathlib import Path

import numpy
import pytest
import torch
from torch.utils.cpp_extension import include_paths

import cukiln
from cukiln._torch.host.hooks import schemas
from cukiln.compat.cpp_extension import load_inline

SOURCE = Path(__file__).with_name("look_alikes.cpp").read_text()
CASES = re.findall(r"^ +(?:CASE|STEPS)\((\w+),", SOURCE, re.MULTILINE)
# Ours say the same in other words.
OWN_WORDS = {
    "item_too_large",
    "item_of_nan",
    "subscripts",
    "indexed",
    "checked_arguments",
    "checked_sizes",
    "compared",
}

pytestmark = pytest.mark.slow


def build(name, choice, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUKILN_NVCC", choice)
        names = "ATen/AccumulateType.h ATen/native/CanUse32BitIndexMath.h torch/csrc/autograd/VariableTypeUtils.h"
        headers = "".join(f"#include <{each}>\n" for each in names.split())
        return load_inline(
            name, headers + SOURCE, extra_cflags=["-fopenmp"], build_directory=folder
        )


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    # The processes of one run share the slow build.
    folder = tmp_path_factory.getbasetemp().parent / "look-alikes"
    return build("ours", "never", folder), build("theirs", "always", folder)


def described(value):
    if isinstance(value, torch.Tensor):
        kind = value.dtype, value.device, value.shape, value.stride(), value.requires_grad
        return (*kind, repr(value.detach().cpu().tolist()))
    if isinstance(value, tuple | list):
        return type(value), [described(item) for item in value]
    return type(value), repr(value)


def outcome(function, *arguments, words=True, **named):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return described(function(*arguments, **named))
    except Exception as error:
        return type(error), str(error).splitlines()[0] if words else ""


def tensors(device):
    def real(*shape):
        return torch.randn(shape, device=device) * 3

    yield real(3, 4), real(3, 4)
    yield real(4, 6).t()[1:], real(5, 4)
    yield real(3, 4).double().requires_grad_(), real(3, 4)
    yield real(3, 4).half(), real(3, 4).bfloat16()
    yield real(3, 4).int(), real(3, 4).abs().long() + 1
    yield real(3, 4) > 0, real(3, 4) > 0
    yield real(2, 3, 4, 4).contiguous(memory_format=torch.channels_last), real(2, 3, 4, 4)
    yield real(), real()
    yield real(0, 4), real(0, 4)


def test_each_case_gives_the_same_values_dtypes_strides_and_errors(both, device):
    differences, worked = {}, set()
    for name in CASES:
        for index, pair in enumerate(tensors(device)):
            ours, theirs = (
                outcome(getattr(each, name), *pair, words=name not in OWN_WORDS) for each in both
            )
            if ours != theirs:
                differences[name, index] = ours, theirs
            if not (isinstance(ours[0], type) and issubclass(ours[0], Exception)):
                worked.add(name)
    assert not differences, "\n".join(
        f"{key}:\n  {a}\n  {b}" for key, (a, b) in differences.items()
    )
    assert set(CASES) - worked == {"far_size", "wrong_pointer", "item_too_large", "item_of_nan"}


VALUES = [
    *(0, -1, 255, 256, 2**31, 2**64, True, None, 1.5, 2.0, "text", "é", b"bytes"),
    *([], [1, 2], (1, 2.5), [1, "a"], range(2), {1: 2}, torch.Size([2, 3])),
    *(numpy.int32(3), numpy.float32(1.5), numpy.bool_(True), numpy.arange(2)),
    *(torch.tensor(2), torch.tensor(2.5), torch.ones(2), torch.float16, torch.device("cpu")),
]


def test_arguments_are_taken_and_refused_alike(both):
    names = re.findall(r'm\.def\("(an?_\w+)"', SOURCE)
    differences = {}
    for name in names:
        for value in VALUES:
            ours, theirs = (outcome(getattr(each, name), value, words=False) for each in both)
            if ours != theirs:
                differences[name, repr(value)] = ours, theirs
    assert not differences, "\n".join(f"{key}: {pair}" for key, pair in differences.items())
    assert both[0].ANSWER == 42


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ((1, 2), {}),
        ((1,), {}),
        ((), {"b": 1, "a": 2}),
        ((1,), {"a": 2}),
        ((1,), {"c": 2}),
        ((), {}),
        ((1, 2, 3), {}),
    ],
)
def test_names_and_defaults_mean_the_same(both, values, named):
    ours, theirs = (outcome(each.named, *values, words=False, **named) for each in both)
    assert ours == theirs


def test_exceptions_become_the_same_errors(both):
    for name in ("throws", "throws_wrapped"):
        for kind in range(9):
            ours, theirs = (outcome(getattr(each, name), kind) for each in both)
            assert ours == theirs


def test_python_cannot_override_what_host_code_calls(both):
    class Loud(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, values=(), named=None):
            raise AssertionError(function)

    x = torch.randn(3, 4)
    loud = x.as_subclass(Loud)
    with torch.device("meta"):
        ours, theirs = (
            [outcome(each.zeros, x, x), outcome(each.sums, loud, loud)] for each in both
        )
    assert ours == theirs
    assert ours[1][0] is list


def test_pytorch_adds_no_overload_by_hand_that_would_be_missed():
    """Without `var(x, int)`, the 1 of `var(x, 1)` would be taken for a bool."""
    headers = Path(include_paths()[0], "ATen")
    body = (headers / "core/TensorBody.h").read_text().partition("class TORCH_API Tensor:")[2]
    functions = re.findall(r"^inline .* (\w+)\(", (headers / "Functions.h").read_text(), re.M)
    methods = re.findall(r"^  [\w:<>&]+ (\w+)\(.*\{$", body.partition("\n};")[0], re.M)
    entries = re.findall(r"^- func: (\w+)(.*\n(?:  .*\n)*)", schemas().read_text(), re.M)
    generated = {name for name, rest in entries if "manual_cpp_binding: True" not in rest}
    both_ways = generated & {*functions, *methods}
    assert both_ways - {"size", "stride", "index"} == {"var", "std", "var_mean", "std_mean"}


def test_every_operator_is_declared_in_a_form_that_compiles():
    names = sorted(set(re.findall(r"^- func: (\w+)", schemas().read_text(), re.MULTILINE)))
    mentions = ", ".join(f"{name}, {name}_out, {name}_outf" for name in names)
    # On the host, that macro drops its arguments.
    assert cukiln.module(f"int one() {{ __launch_bounds__({mentions}) return 1; }}").one() == 1
