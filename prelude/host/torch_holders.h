// The base of TorchScript's classes, which many a source also binds with pybind11.
// when: CustomClassHolder
#pragma once

#include "base.h"

namespace torch {

struct CustomClassHolder {
  virtual ~CustomClassHolder() = default;
};

}  // namespace torch
