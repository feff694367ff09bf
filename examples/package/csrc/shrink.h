#pragma once

#include <torch/extension.h>

torch::Tensor shrink_forward(const torch::Tensor& x, double width);
torch::Tensor shrink_backward(const torch::Tensor& gradient, const torch::Tensor& x, double width);
