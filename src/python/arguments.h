#pragma once

#include <forward_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cukiln/argument.h"
#include "python/arrays.h"
#include "python/objects.h"
#include "signature/signature.h"
#include "support/scratch.h"

namespace cukiln::python {

inline nb::tuple as_tuple(Objects objects) {
  nb::list list;
  for (PyObject* object : objects) list.append(nb::handle(object));
  return nb::tuple(list);
}

/// Python objects as a launch's arguments, which live as long as this and the objects do. What fits
/// no parameter is left for the launch to refuse, as only that knows the parameter's type.
class Arguments {
 public:
  explicit Arguments(Objects objects);

  std::span<const Argument> span() { return arguments_.span(); }

  bool any_requires_grad() const { return any_requires_grad_; }

  /// Whether one is a fake or meta tensor, or another that only stands for values.
  bool any_abstract() const { return any_abstract_; }

  /// Whether a launch on a GPU may have memory that PyTorch does not order with its stream.
  bool may_borrow() const { return may_borrow_; }
  const std::forward_list<Array>& arrays() { return kept().arrays; }

  /// Throws `ArgumentError` if the kernel writes an argument that it would get a copy of.
  void require_no_written_copy(const detail::Signature& signature) const {
    if (kept_) [[unlikely]] {
      refuse_written_copy(signature);
    }
  }

 private:
  /// What unusual arguments point into.
  struct Kept {
    std::forward_list<std::string> texts;
    std::forward_list<std::vector<Number>> tuples;
    std::forward_list<Array> arrays;
    std::vector<nb::object> holders;
    /// Indices of arguments.
    std::vector<std::size_t> copies;
  };

  Argument convert(PyObject* object, std::size_t index);
  Argument convert_tensor(PyObject* tensor, std::size_t index);
  Argument convert_sequence(PyObject* sequence);
  Argument convert_array(PyObject* object);
  Argument convert_other(PyObject* object);
  void refuse_written_copy(const detail::Signature& signature) const;
  Kept& kept() { return kept_ ? *kept_ : kept_.emplace(); }
  const char* keep(std::string text) { return kept().texts.emplace_front(std::move(text)).c_str(); }

  bool any_requires_grad_ = false;
  bool any_abstract_ = false;
  bool may_borrow_ = false;
  std::optional<Kept> kept_;
  detail::Scratch<Argument, 32> arguments_;
};

}  // namespace cukiln::python
