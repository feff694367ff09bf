#include "signature/refusal.h"

#include <array>
#include <charconv>

#include "cukiln/error.h"
#include "signature/layout.h"
#include "signature/tensor_map.h"
#include "support/dtype.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

std::string describe_number(const Number& number) {
  if (const auto* real = std::get_if<double>(&number.value)) {
    std::array<char, 32> digits{};
    const std::string text(digits.data(),
                           std::to_chars(digits.data(), digits.data() + digits.size(), *real).ptr);
    return concat("the float ", text, text.find_first_of(".en") == std::string::npos ? ".0" : "");
  }
  const bool complex = std::holds_alternative<std::complex<double>>(number.value);
  return std::visit(
      [&](auto value) { return concat(complex ? "the complex number " : "the int ", value); },
      number.value);
}

struct Advice {
  std::string expected;
  std::string fix;
};

Advice advice_for(const Parameter& parameter, const Argument& argument) {
  const Element& element = parameter.element;
  if (parameter.kind == ParameterKind::kUnsupported) {
    return {"nothing: no argument fits a parameter of this type",
            "declare it as a pointer or a value"};
  }
  if (parameter.takes_tensor() && element.kind == Element::Kind::kAddress)
    return {"a list of tensors", "pass a list or a tuple, such as list(model.parameters())"};
  if (parameter.takes_tensor()) {
    const bool address = std::holds_alternative<Number>(argument);
    return {parameter.kind == ParameterKind::kPointer && !parameter.is_reference
                ? "a tensor, or None for a null pointer"
                : "a tensor",
            address
                ? "pass the tensor itself, not its address, and check the order of the arguments"
            : std::holds_alternative<Bytes>(argument)
                ? "pass a tensor; of a NumPy array of records, pass its .view(\"uint8\")"
                : "pass a tensor"};
  }
  if (parameter.size == kTensorMapBytes && element.alignment >= 64)
    return {"a tensor map", "pass cukiln.tensor_map(tensor, box)"};
  if (element.kind != Element::Kind::kNumber && parameter.declared.type.ends_with(']'))
    return {"a list", "pass its items in a list, such as .tolist() gives"};
  if (element.kind != Element::Kind::kNumber) {
    return {concat("a struct of ", parameter.size, " bytes"),
            "pass its fields in a dict or a tuple, or bytes, a ctypes.Structure or a NumPy record"};
  }
  if (element.lanes > 1) {
    return {concat("a tuple of ", element.lanes, " numbers"), "pass one number for each component"};
  }
  const bool whole = is_integer(element.dtype) || element.dtype == DType::kBool;
  const bool tensor = std::holds_alternative<TensorView>(argument);
  return {whole ? "an int" : "a number",
          tensor ? "pass its .item(), or declare the parameter as a pointer"
                 : "pass a number, and check the order of the arguments"};
}

}  // namespace

std::string introduce(std::string_view kernel, std::size_t index,
                      const DeclaredParameter& parameter) {
  return concat(kernel, "(): argument ", parameter.position.value_or(index) + 1,
                parameter.name.empty() ? "" : " '" + parameter.name + "'", " is `", parameter.type,
                '`');
}

void Slot::refuse(std::string_view expected, std::string_view got, std::string_view fix) const {
  throw ArgumentError(
      explain(introduce(signature.kernel, index, parameter().declared), expected, got, fix));
}

void Slot::refuse(const Argument& argument) const {
  const Advice advice = advice_for(parameter(), argument);
  const auto* unusable = std::get_if<Unusable>(&argument);
  refuse(advice.expected, describe(argument),
         unusable != nullptr && unusable->fix != nullptr ? unusable->fix : advice.fix);
}

void refuse_count(std::string_view kernel, std::span<const DeclaredParameter> parameters,
                  std::size_t given) {
  std::vector<std::string> listed;
  for (const DeclaredParameter& parameter : parameters) {
    listed.emplace_back(trim(concat(parameter.type, ' ', parameter.name)));
  }
  const bool missing = given < parameters.size();
  throw ArgumentError(
      explain(missing ? introduce(kernel, given, parameters[given]) + ", and is missing"
                      : concat(kernel, "(): too many arguments"),
              concat(parameters.size(), parameters.size() == 1 ? " argument (" : " arguments (",
                     join(listed), ')'),
              concat(given), "pass one argument for each parameter"));
}

void refuse_count(const Signature& signature, std::size_t given) {
  std::vector<DeclaredParameter> declared;
  for (const Parameter& parameter : signature.parameters) declared.push_back(parameter.declared);
  refuse_count(signature.kernel, declared, given);
}

std::string describe(const Argument& argument) {
  if (const auto* tensor = std::get_if<TensorView>(&argument)) {
    return concat(tensor->is_foreign ? "an array of " : "a tensor of ", name_of(tensor->dtype),
                  " on ", to_string(tensor->device), ", ", describe_shape(*tensor));
  }
  if (const auto* number = std::get_if<Number>(&argument)) return describe_number(*number);
  if (const auto* tuple = std::get_if<Tuple>(&argument))
    return concat("a tuple of ", tuple->size(), " numbers");
  if (const auto* bytes = std::get_if<Bytes>(&argument))
    return concat(bytes->bytes.size(), " bytes");
  if (const auto* unusable = std::get_if<Unusable>(&argument)) return unusable->got;
  return "None";
}

}  // namespace cukiln::detail
