#include "signature/packing.h"

#include <bit>
#include <sstream>

#include "cukiln/error.h"
#include "signature/bind_value.h"
#include "signature/record.h"
#include "signature/refusal.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::size_t kTableAlignment = 64;

/// Where a part of an argument goes.
struct Spot {
  std::string path;
  /// Among the packed bytes.
  std::size_t offset = 0;
  Place place;

  Spot inner(const std::string& suffix, std::size_t bytes) const {
    Spot spot{path + suffix, offset + bytes, place};
    if (place.loads == 1) spot.place.offset += bytes;
    return spot;
  }
};

std::string describe(const Form& form) {
  if (form.is_value()) return form.note.starts_with(kTensorMapNote) ? "a tensor map" : "one value";
  return concat(form.kind == Form::Kind::kDict ? "a dict of " : "a tuple or a list of ",
                form.items.size(), form.items.size() == 1 ? " item" : " items");
}

bool overlap(const Type& a, const Type& b) {
  return a.kind != Type::Kind::kEmpty && b.kind != Type::Kind::kEmpty && a.offset < b.end() &&
         b.offset < a.end();
}

std::string names_of(const Type& type) {
  std::vector<std::string_view> names;
  for (const Type& field : type.parts) names.emplace_back(field.name);
  return names.empty() ? "none" : join(names);
}

class Packer {
 public:
  Packer(const Signature& whole, const Answers& answers)
      : whole_(whole), answers_(answers), out_(whole) {
    out_.parameters.clear();
    for (const Parameter& each : whole.parameters) packing_.offsets.push_back(each.offset);
    packing_.tables_offset = aligned(whole.packed_bytes, kTableAlignment);
    packing_.image.resize(packing_.tables_offset);
  }

  void add_argument(const Form& form, std::size_t index) {
    const Parameter& parameter = whole_.parameters[index];
    if (!form.items.empty() && form.items[0].note.starts_with(kPackedNote))
      return add_packed(form, parameter);
    Type type;
    try {
      if (needs_type(form, parameter)) type = answers_.type_of(index);
    } catch (const CompileError&) {
      // A record is whole without its struct's fields, which it is only checked against.
      if (!form.is_value() || form.is_referred_to) throw;
    }
    type.whole = parameter;
    add(form, type, {parameter.declared.name, parameter.offset, parameter.place});
  }

  void add_default(std::size_t index) {
    const Parameter& parameter = whole_.parameters[index];
    const Constant constant = answers_.default_of(index);
    auto* out = reinterpret_cast<std::byte*>(&packing_.image[parameter.offset]);
    const std::optional<Number> number = constant.number();
    if (number && constant.bytes.size() != parameter.size) {
      bind_value({whole_, index}, *number, out);
    } else {
      std::ranges::copy(std::as_bytes(std::span(constant.bytes)), out);
    }
  }

  Signature finish() {
    for (HiddenParameter& hidden : out_.hidden) {
      const Place place{hidden.parameter};
      const auto found = std::ranges::find(out_.parameters, place, &Parameter::place);
      if (found == out_.parameters.end()) {
        Slot{whole_, hidden.parameter}.refuse("a tensor, as the kernel asks for its sizes", "none",
                                              "pass a tensor");
      }
      hidden.parameter = static_cast<std::size_t>(found - out_.parameters.begin());
    }
    out_.packed_bytes = packing_.image.size();
    out_.packing = std::make_shared<const Packing>(std::move(packing_));
    note_missing_const(out_);
    return std::move(out_);
  }

 private:
  static bool needs_type(const Form& form, const Parameter& parameter) {
    const bool is_number = parameter.kind == ParameterKind::kByValue &&
                           parameter.element.kind == Element::Kind::kNumber;
    return !is_number &&
           (!form.is_value() || form.is_referred_to || form.note.starts_with(kRecordNote));
  }

  static DeclaredParameter declared(const Type& type, const Spot& spot) {
    DeclaredParameter declared = type.whole.declared;
    declared.name = spot.path;
    declared.type = spell(type);
    declared.position = spot.place.parameter;
    return declared;
  }

  [[noreturn]] void refuse(const Type& type, const Spot& spot, std::string_view expected,
                           std::string_view got, std::string_view fix) const {
    throw ArgumentError(
        explain(introduce(whole_.kernel, 0, declared(type, spot)), expected, got, fix));
  }

  void add(const Form& form, const Type& type, const Spot& spot) {
    const Parameter& whole = type.whole;
    if (form.is_value() && !(form.is_referred_to && whole.is_reference))
      return add_value(form, type, spot);
    if (type.kind == Type::Kind::kPointer) return add_table(form, type, spot);
    if (type.kind == Type::Kind::kArray) return add_array(form, type, spot);
    if (type.kind != Type::Kind::kPlain) return add_struct(form, type, spot);
    if (whole.kind == ParameterKind::kByValue && whole.element.kind == Element::Kind::kNumber)
      return add_struct(form, as_struct(type), spot);
    if (whole.kind == ParameterKind::kByValue) {
      refuse(type, spot, concat("its ", whole.size, " bytes, as its fields cannot be named"),
             describe(form), "pass bytes, a ctypes.Structure or a NumPy record");
    }
    refuse(type, spot, "a tensor", describe(form),
           whole.element.is_const ? "pass a tensor"
                                  : "pass a tensor, as the kernel may write there; for values that "
                                    "it only reads, declare it as const");
  }

  void add_value(const Form& form, const Type& type, const Spot& spot) {
    Parameter parameter = type.whole;
    parameter.declared = declared(type, spot);
    parameter.offset = spot.offset;
    parameter.place = spot.place;
    parameter.is_given_bool = form.note.starts_with(kBoolNote);
    if (form.note.starts_with(kTensorMapNote)) make_tensor_map(form, type, spot, parameter);
    if (form.note.starts_with(kRecordNote)) {
      if (const std::optional<Mismatch> wrong = find_mismatch(form.note, type)) {
        refuse(type, spot, "a record with " + wrong->expected, "one with " + wrong->got,
               "give it the struct's fields in the struct's order, or pass a dict");
      }
    }
    set(form, std::move(parameter));
  }

  void set(const Form& value, Parameter parameter) {
    if (out_.parameters.size() <= value.index) out_.parameters.resize(value.index + 1);
    out_.parameters[value.index] = std::move(parameter);
  }

  /// The host compiler has checked its type. Each address is bound after the bytes, and over them.
  void add_packed(const Form& form, const Parameter& whole) {
    for (std::size_t index = 0; index < form.items.size(); ++index) {
      const Form& item = form.items[index];
      Parameter part{.kind = ParameterKind::kByValue,
                     .size = whole.size,
                     .offset = whole.offset,
                     .declared = {.name = concat(whole.declared.name, '[', index, ']'),
                                  .type = whole.declared.type,
                                  .position = whole.place.parameter},
                     .place = whole.place};
      char letter = 0;
      if (index > 0) {
        std::istringstream(item.note) >> letter >> part.place.offset >> part.element.alignment;
        part.kind = ParameterKind::kPointer;
        part.size = sizeof(void*);
        part.offset += part.place.offset;
        part.written = letter == kOutputNote;
        part.element.is_const = !part.written;
      }
      if (!item.is_value() || part.size > whole.size ||
          part.place.offset > whole.size - part.size ||
          !std::has_single_bit(part.element.alignment)) {
        throw ArgumentError(explain(introduce(whole_.kernel, 0, whole.declared),
                                    concat("addresses within its ", whole.size, " bytes"),
                                    item.note, "save the model again"));
      }
      set(item, std::move(part));
    }
  }

  void make_tensor_map(const Form& form, const Type& type, const Spot& spot, Parameter& parameter) {
    if (parameter.kind != ParameterKind::kByValue || parameter.size != kTensorMapBytes ||
        parameter.element.alignment < 64 || spot.place.loads != 1) {
      refuse(type, spot, "another argument, as it is no CUtensorMap that is passed by value",
             "a tensor map", "declare it as `const __grid_constant__ CUtensorMap`");
    }
    const TensorMap map = tensor_map_in(form.note);
    if (const std::optional<BrokenRule> rule = find_broken_rule(map))
      refuse(type, spot, rule->expected, rule->got, rule->fix);
    packing_.maps.push_back({form.index, map});
    parameter.kind = ParameterKind::kTensorMap;
    parameter.place.loads = 0;
    parameter.written = parameter.is_in_doubt = true;
  }

  void add_items(const Form& form, const Type& item, const Spot& spot) {
    for (std::size_t index = 0; index < form.items.size(); ++index)
      add(form.items[index], item, spot.inner(concat('[', index, ']'), index * item.whole.size));
  }

  /// As in C++, the items that are left out are zeros.
  void add_array(const Form& form, const Type& type, const Spot& spot) {
    if (form.kind != Form::Kind::kSequence || form.items.size() > type.count) {
      refuse(type, spot, concat("a list of at most ", type.count, " items"), describe(form),
             "make the array larger, or launch on a part of the list at a time");
    }
    add_items(form, type.parts[0], spot);
  }

  void add_table(const Form& form, const Type& type, const Spot& spot) {
    const Type& item = type.parts[0];
    const bool is_one = type.whole.is_reference || form.kind == Form::Kind::kDict;
    if (!type.whole.is_reference && item.kind == Type::Kind::kPlain && !item.whole.takes_tensor())
      refuse(type, spot, "a tensor", describe(form), "make one with torch.tensor()");
    Spot table{spot.path, aligned(packing_.image.size(), kTableAlignment), spot.place};
    ++table.place.loads;
    // An empty list has an address too.
    const std::size_t count = is_one ? 1 : std::max<std::size_t>(form.items.size(), 1);
    packing_.image.resize(table.offset + count * item.whole.size);
    packing_.links.push_back({spot.offset, table.offset});
    if (is_one) return add(form, item, table);
    add_items(form, item, table);
  }

  void add_struct(const Form& form, const Type& type, const Spot& spot) {
    if (!type.obstacle.empty()) {
      refuse(type, spot, concat("its ", type.whole.size, " bytes, as ", type.obstacle),
             describe(form),
             "make each field plain and public, with a name of its own; or pass bytes");
    }
    if (form.kind == Form::Kind::kDict) return add_by_name(form, type, spot);
    if (type.parts.size() == 1 && type.parts[0].kind == Type::Kind::kArray && form.skips_braces())
      return add_array(form, type.parts[0], spot.inner("", type.parts[0].offset));
    for (std::size_t index = 1; index < type.parts.size(); ++index) {
      if (!overlap(type.parts[index - 1], type.parts[index])) continue;
      refuse(type, spot, "a dict, which can name one member of its union", describe(form),
             "pass a dict");
    }
    if (form.items.size() != type.parts.size()) {
      refuse(type, spot, concat(type.parts.size(), " items, for its fields: ", names_of(type)),
             describe(form), "pass one for each field, or a dict");
    }
    for (std::size_t index = 0; index < type.parts.size(); ++index)
      add_field(form.items[index], type.parts[index], spot);
  }

  void add_field(const Form& form, const Type& field, const Spot& owner) {
    add(form, field, owner.inner('.' + field.name, field.offset));
  }

  void add_by_name(const Form& form, const Type& type, const Spot& spot) {
    std::vector<const Type*> given;
    const auto overlapping = [&](const Type& field) {
      return std::ranges::find_if(given, [&](const Type* each) { return overlap(*each, field); });
    };
    for (const Form& item : form.items) {
      const auto field = std::ranges::find(type.parts, item.name, &Type::name);
      if (field == type.parts.end()) {
        refuse(type, spot, "its fields: " + names_of(type),
               concat("the unknown field '", item.name, '\''), "check the name");
      }
      if (const auto other = overlapping(*field); other != given.end()) {
        refuse(type, spot, "one member of its union",
               concat("both '", (*other)->name, "' and '", item.name, '\''), "leave one out");
      }
      given.push_back(&*field);
    }
    std::vector<std::string> missing;
    for (const Type& field : type.parts) {
      if (field.kind != Type::Kind::kEmpty && overlapping(field) == given.end())
        missing.push_back(concat('\'', field.name, '\''));
    }
    if (!missing.empty()) {
      refuse(type, spot, "a value for each of its fields", "none for " + join(missing),
             "add what is missing; None is a null pointer");
    }
    for (std::size_t index = 0; index < given.size(); ++index)
      add_field(form.items[index], *given[index], spot);
  }

  const Signature& whole_;
  const Answers& answers_;
  Signature out_;
  Packing packing_;
};

}  // namespace

Signature signature_for(const Form& call, const KernelDeclaration& kernel, const Signature& whole,
                        const Answers& answers) {
  const std::vector<std::size_t> matched = match_parameters(kernel, call);
  if (kernel.is_variadic && matched.size() != whole.parameters.size())
    refuse_count(whole, matched.size());
  Packer packer(whole, answers);
  for (std::size_t index = 0; index < whole.parameters.size(); ++index) {
    const auto found = std::ranges::find(matched, index);
    if (found == matched.end()) {
      packer.add_default(index);
    } else {
      packer.add_argument(call.items[static_cast<std::size_t>(found - matched.begin())], index);
    }
  }
  return packer.finish();
}

}  // namespace cukiln::detail
