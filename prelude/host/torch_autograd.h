// torch::autograd::Function. One of Python's does the bookkeeping, and calls back for the rest.
// when: AutogradContext variable_list tensor_list any_variable_requires_grad
#pragma once

#include <unordered_map>

#include "binding.h"
#include "torch_ivalue.h"

namespace torch::autograd {

using variable_list = std::vector<Variable>;
using tensor_list = variable_list;

inline bool any_variable_requires_grad(const variable_list& variables) {
  for (const Variable& each : variables) {
    if (each.requires_grad()) return true;
  }
  return false;
}

struct AutogradContext {
  AutogradContext() = default;
  AutogradContext(const AutogradContext&) = delete;

  std::unordered_map<std::string, at::IValue> saved_data;

  void save_for_backward(variable_list tensors) { cukiln_notes.saved = std::move(tensors); }
  void mark_dirty(const variable_list& tensors) { cukiln_notes.dirty = tensors; }
  void mark_non_differentiable(const variable_list& tensors) { cukiln_notes.constant = tensors; }
  void set_materialize_grads(bool wanted) { cukiln_notes.materializes = wanted; }

  variable_list get_saved_variables() const {
    CUKILN_CALL(variable_list, "saved_tensors", "", false, cukiln::host::value_of(cukiln_node));
  }
  /// It counts the tensors among the arguments alone.
  bool needs_input_grad(size_t index) const {
    TORCH_CHECK(index < cukiln_positions.size() && cukiln_node.address() != nullptr,
                "needs_input_grad() takes the index of a tensor, in backward");
    CUKILN_CALL(bool, "needs_input_grad", "", false, cukiln::host::value_of(cukiln_node),
                cukiln::host::value_of(cukiln_positions[index]));
  }

  struct {
    variable_list saved, dirty, constant;
    bool materializes = true;
  } cukiln_notes;
  /// Of the tensors among the inputs.
  std::vector<int64_t> cukiln_positions;
  /// Python's context, while backward runs. It owns this one.
  cukiln::host::Object cukiln_node;
  variable_list (*cukiln_forward)(void* arguments) = nullptr;
  void* cukiln_arguments = nullptr;
  variable_list (*cukiln_backward)(AutogradContext*, variable_list) = nullptr;
};

}  // namespace torch::autograd

namespace cukiln::host {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

template <>
struct Convert<AutogradContext*> : Plain<Kind::kInstance> {
  static AutogradContext* from(const Value& value) {
    return static_cast<AutogradContext*>(static_cast<const abi::Instance*>(value.items)->address);
  }
  static void emit(AutogradContext* context) {
    const abi::Instance instance{nullptr, context, context,
                                 [](void* owner) { delete static_cast<AutogradContext*>(owner); }};
    cukiln::host::emit(items(Kind::kInstance, &instance, 0));
  }
};

inline Binder autograd_binder([] {
  define_hidden("@forward", [](AutogradContext* context) {
    const variable_list outputs = context->cukiln_forward(context->cukiln_arguments);
    // A saved output would keep its own node alive.
    const auto notes = std::exchange(context->cukiln_notes, {});
    return std::make_tuple(outputs, notes.saved, notes.dirty, notes.constant, notes.materializes);
  });
  define_hidden("@backward", [](AutogradContext* context, Object node,
                                std::vector<std::optional<at::Tensor>> given) {
    struct Lent {
      Object& node;
      ~Lent() { node = {}; }
    } lent{context->cukiln_node = node};
    variable_list gradients;
    for (const auto& each : given) gradients.push_back(each.value_or(at::Tensor()));
    return context->cukiln_backward(context, std::move(gradients));
  });
});

/// As in PyTorch, a `std::vector` of tensors is one input that gets no gradient.
template <class T>
void add_input(AutogradContext& context, variable_list& inputs, const T& argument) {
  if constexpr (std::is_same_v<T, at::TensorList>) {
    for (const at::Tensor& each : argument) add_input(context, inputs, each);
  } else if constexpr (std::is_same_v<T, at::Tensor>) {
    context.cukiln_positions.push_back(int64_t(inputs.size()));
    inputs.push_back(argument);
  } else if constexpr (std::is_same_v<T, std::optional<at::Tensor>>) {
    if (argument && argument->defined()) return add_input(context, inputs, *argument);
    inputs.emplace_back();
  } else {
    inputs.emplace_back();
  }
}

}  // namespace cukiln::host

namespace torch::autograd {

template <class T>
struct Function {
  template <class Own = T, class... Arguments>
  static auto apply(Arguments&&... arguments)
      -> std::decay_t<decltype(Own::forward(nullptr, std::declval<Arguments>()...))> {
    using Result = std::decay_t<decltype(T::forward(nullptr, std::declval<Arguments>()...))>;
    static_assert(std::is_same_v<Result, Variable> || std::is_same_v<Result, variable_list>,
                  "forward must return a tensor, or a vector of them");
    auto* context = new AutogradContext;
    variable_list inputs;
    (cukiln::host::add_input(*context, inputs, arguments), ...);
    auto forward = [&] {
      return variable_list{T::forward(context, std::forward<Arguments>(arguments)...)};
    };
    context->cukiln_arguments = &forward;
    context->cukiln_forward = [](void* run) { return (*static_cast<decltype(forward)*>(run))(); };
    context->cukiln_backward = [](AutogradContext* own, variable_list gradients) -> variable_list {
      return T::backward(own, gradients);
    };
    static cukiln::abi::Operator op{"apply_function", "", true};
    const variable_list outputs = cukiln::host::call<variable_list>(
        op, {cukiln::host::emitted(typeid(T).name(), context, inputs)});
    if constexpr (std::is_same_v<Result, Variable>) {
      return outputs[0];
    } else {
      return outputs;
    }
  }
};

}  // namespace torch::autograd
