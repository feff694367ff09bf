#include "host/text/operators.h"

#include <array>
#include <optional>
#include <span>

#include "host/text/schemas.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

enum class Form : std::uint8_t { kFunction, kMethod, kOutFirst, kOutLast };

struct CppParameter {
  std::string type;
  std::string name;
  std::string default_value;
};

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr std::array<Spelling, 16> kTypes = {{
    {"Tensor", "Tensor"},
    {"Scalar", "Scalar"},
    {"int", "int64_t"},
    {"float", "double"},
    {"bool", "bool"},
    {"str", "::std::string_view"},
    {"ScalarType", "ScalarType"},
    {"Layout", "Layout"},
    {"Device", "Device"},
    {"DeviceIndex", "DeviceIndex"},
    {"MemoryFormat", "MemoryFormat"},
    {"Generator", "Generator"},
    {"int[]", "IntArrayRef"},
    {"float[]", "ArrayRef<double>"},
    {"Tensor[]", "TensorList"},
    {"Scalar[]", "ArrayRef<Scalar>"},
}};

constexpr std::array<Spelling, 7> kDefaults = {{
    {"None", "::std::nullopt"},
    {"True", "true"},
    {"False", "false"},
    {"Mean", "Reduction::Mean"},
    {"long", "kLong"},
    {"contiguous_format", "MemoryFormat::Contiguous"},
    {"[]", "{}"},
}};

std::optional<std::string> look_up(std::span<const Spelling> table, std::string_view key) {
  const auto found = std::ranges::find(table, key, &Spelling::first);
  return found != table.end() ? std::optional<std::string>(found->second) : std::nullopt;
}

std::optional<std::string> cpp_type(std::string_view type) {
  // Dimensions cannot be named, but a call may say that they are not.
  if (type == "Dimname[]?") return "::std::nullopt_t";
  if (type.ends_with('?')) {
    const std::optional<std::string> held = cpp_type(type.substr(0, type.size() - 1));
    if (!held) return std::nullopt;
    return held == "IntArrayRef" ? "OptionalIntArrayRef" : concat("::std::optional<", *held, '>');
  }
  if (type.starts_with("SymInt")) return cpp_type(concat("int", type.substr(6)));
  if (type.starts_with("bool["))
    return concat("::std::array<bool, ", split(type, "[]").back(), '>');
  return look_up(kTypes, type.starts_with("int[") ? "int[]" : type);
}

std::string cpp_default(const SchemaItem& parameter) {
  const std::string_view value = parameter.default_value;
  if (std::optional<std::string> known = look_up(kDefaults, value))
    return parameter.type == "Tensor?" ? "{}" : *known;
  if (value.starts_with('[')) return concat('{', value.substr(1, value.size() - 2), '}');
  if (!value.starts_with('\'')) return std::string(value);
  return contains(value, "\"") ? "" : concat('"', value.substr(1, value.size() - 2), '"');
}

bool starts_options(std::span<const SchemaItem> rest) {
  constexpr std::array<std::string_view, 4> kNames = {"dtype", "layout", "device", "pin_memory"};
  return rest.size() >= kNames.size() && rest[0].is_keyword &&
         std::ranges::equal(rest.first(kNames.size()), kNames, {}, &SchemaItem::name);
}

/// One overload in one of its forms.
class Declarer {
 public:
  /// One that `is_unpacked` takes its options one by one, and has no defaults.
  Declarer(const Schema& schema, Form form, bool is_unpacked = false)
      : schema_(schema), form_(form) {
    const std::span<const SchemaItem> all = schema.parameters;
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (!is_unpacked && starts_options(all.subspan(index))) {
        add_options(all[index]);
        index += 3;
      } else {
        add(all[index]);
      }
    }
    bool may_default = form != Form::kOutLast && !is_unpacked;
    for (std::size_t index = parameters_.size(); index-- > 0;) {
      may_default &= !parameters_[index].default_value.empty();
      if (!may_default) parameters_[index].default_value.clear();
    }
  }

  bool has_options() const { return has_options_; }

  /// Empty if it cannot be called.
  std::string text(std::string_view name) const {
    std::vector<std::string> types;
    std::vector<std::string> written;
    for (const SchemaItem& result : schema_.results) {
      const auto same = std::ranges::find(schema_.parameters, result.alias, &SchemaItem::alias);
      if (result.is_written() && same != schema_.parameters.end())
        written.push_back(object_of(*same));
      types.push_back(result.is_written() ? written_type() : result_type(result.type));
    }
    if (!is_callable_ || std::ranges::count(types, "") != 0 ||
        (!written.empty() && written.size() != types.size()))
      return "";
    const std::string result = types.empty()       ? "void"
                               : types.size() == 1 ? types[0]
                                                   : concat("::std::tuple<", join(types), '>');
    const bool mutates = std::ranges::any_of(schema_.parameters, &SchemaItem::is_written);
    return concat("inline ", result, ' ', name, '(', head(),
                  form_ == Form::kMethod ? ") const" : ")",
                  " { static ::cukiln::abi::Operator cukiln_op{\"aten::", schema_.name,
                  schema_.overload.empty() ? "" : ".", schema_.overload, "\", \"",
                  join(keywords_, " "), "\", ", mutates ? "true" : "false", "}; ",
                  written.empty() ? concat("return ::cukiln::host::call<", result)
                                  : "::cukiln::host::call<void",
                  ">(cukiln_op, {", join(values_), "}); ",
                  written.empty() ? "" : concat("return {", join(written), "}; "), "} ");
  }

  /// The form in `torch`, which also takes options that require grad.
  std::string factory_text() const {
    std::vector<std::string> arguments;
    for (const CppParameter& parameter : parameters_)
      arguments.push_back(parameter.name == "options" ? "options.cukiln_without_grad()"
                                                      : parameter.name);
    return concat("inline Tensor ", schema_.name, '(', head(),
                  ") { return ::cukiln::host::as_variable(::at::", schema_.name, '(',
                  join(arguments), "), options); }\n");
  }

 private:
  static std::string result_type(const std::string& type) {
    if (type == "Tensor[]") return "::std::vector<Tensor>";
    return is_one_of(type, {"Tensor", "Scalar", "int", "SymInt", "float", "bool", "ScalarType"})
               ? cpp_type(type).value_or("")
               : "";
  }

  std::string written_type() const {
    return schema_.writes_const_tensors ? "const Tensor&" : "Tensor&";
  }
  bool is_this(const SchemaItem& parameter) const {
    return form_ == Form::kMethod && parameter.name == "self";
  }

  std::string object_of(const SchemaItem& parameter) const {
    return is_this(parameter) ? "const_cast<Tensor&>(*this)" : std::string(parameter.name);
  }

  void add(const SchemaItem& parameter) {
    const std::string type = cpp_type(parameter.type).value_or("");
    is_callable_ &= !type.empty();
    if (parameter.is_keyword) keywords_.push_back(parameter.name);
    values_.push_back(has_options_ && parameter.name == "memory_format"
                          ? "options.cukiln_format(memory_format)"
                          : concat("::cukiln::host::value_of(", object_of(parameter),
                                   type == "OptionalIntArrayRef" ? ", 0)" : ")"));
    if (is_this(parameter)) return;
    const bool by_reference = is_one_of(parameter.type, {"Tensor", "Tensor?", "Scalar", "Scalar?"});
    const CppParameter made{.type = type == "Tensor" && parameter.is_written() ? written_type()
                                    : by_reference ? concat("const ", type, '&')
                                                   : type,
                            .name = std::string(parameter.name),
                            .default_value = cpp_default(parameter)};
    const bool goes_first = form_ == Form::kOutFirst && parameter.is_out();
    parameters_.insert(goes_first ? parameters_.begin() + outs_++ : parameters_.end(), made);
  }

  /// A dtype, a layout, a device and `pin_memory` are one parameter in C++.
  void add_options(const SchemaItem& dtype) {
    has_options_ = true;
    keywords_.insert(keywords_.end(), {"dtype", "layout", "device", "pin_memory"});
    values_.insert(values_.end(), {"options.cukiln_dtype", "options.cukiln_layout",
                                   "options.cukiln_device", "options.cukiln_pinned"});
    parameters_.push_back(
        {"TensorOptions", "options", dtype.default_value == "None" ? "{}" : cpp_default(dtype)});
  }

  std::string head() const {
    std::vector<std::string> parts;
    for (const auto& [type, name, value] : parameters_)
      parts.push_back(concat(type, ' ', name, value.empty() ? "" : " = ", value));
    return join(parts);
  }

  const Schema& schema_;
  Form form_;
  std::vector<CppParameter> parameters_;
  std::vector<std::string> values_;
  std::vector<std::string_view> keywords_;
  std::ptrdiff_t outs_ = 0;
  bool has_options_ = false;
  bool is_callable_ = true;
};

/// PyTorch writes these by hand, as `x.var(1)` would take the 1 for `unbiased`.
void add_overloads_for_one_dimension(const Schema& schema, OperatorTexts& texts) {
  if (schema.overload != "correction" ||
      !is_one_of(schema.name, {"var", "std", "var_mean", "std_mean"}))
    return;
  if (schema.is_method)
    texts.methods += concat("Tensor ", schema.name, "(int dim) const { return ", schema.name,
                            "(IntArrayRef{dim}); } ");
  texts.functions += concat("inline auto ", schema.name, "(const Tensor& self, int dim) { return ",
                            schema.name, "(self, IntArrayRef{dim}); }\n");
}

}  // namespace

OperatorTexts declare_operators(std::string_view yaml, const Names& names) {
  OperatorTexts texts;
  std::string factories;
  for (const Schema& schema : read_schemas(yaml, names)) {
    // Those of symbolic sizes return a class that host code lacks.
    if (schema.is_manual || schema.name.starts_with("sym_")) continue;
    const auto declare = [&](Form form, std::string_view ending = "") {
      const std::string name = concat(schema.name, ending);
      return names.contains(name) ? Declarer(schema, form).text(name) : "";
    };
    if (std::ranges::any_of(schema.parameters, &SchemaItem::is_out)) {
      texts.functions += declare(Form::kOutFirst, "_out") + declare(Form::kOutLast, "_outf");
      continue;
    }
    if (schema.is_method) texts.methods += declare(Form::kMethod);
    const std::string function = schema.is_function ? declare(Form::kFunction) : "";
    if (function.empty()) continue;
    texts.functions += function + '\n';
    add_overloads_for_one_dimension(schema, texts);
    if (const Declarer plain(schema, Form::kFunction); plain.has_options()) {
      factories += plain.factory_text();
      texts.functions += Declarer(schema, Form::kFunction, true).text(schema.name) + '\n';
    }
  }
  texts.functions =
      concat("namespace at {\n", texts.functions, "}\nnamespace torch {\n", factories, "}\n");
  return texts;
}

}  // namespace cukiln::detail
