#include <bit>

#include "stored/documents.h"
#include "stored/json.h"
#include "support/dtype.h"

namespace cukiln::detail {
namespace {

using Kind = Operand::Kind;

DType read_dtype(const Json& json) {
  if (const std::optional<DType> dtype = dtype_named(json.get<std::string>())) return *dtype;
  refuse_damaged("a dtype that there is not");
}

Json write_address(const Address& address) {
  return {{"dtype", name_of(address.dtype)},
          {"offset", address.offset},
          {"element", name_of(address.element)},
          {"count", address.count}};
}

std::optional<Address> read_address(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return Address{read_dtype(json.at("dtype")), json.at("offset").get<std::int64_t>(),
                 read_dtype(json.at("element")), json.at("count").get<std::int64_t>()};
}

/// A float goes as its bits: JSON has no infinity, and its readers may round.
Json write_number(const Number& number) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  if (const auto* value = std::get_if<std::int64_t>(&number.value)) return *value;
  if (const auto* value = std::get_if<std::uint64_t>(&number.value)) return *value;
  if (const auto* value = std::get_if<double>(&number.value)) return {{"float", bits(*value)}};
  const auto value = std::get<std::complex<double>>(number.value);
  return {{"complex", {bits(value.real()), bits(value.imag())}}};
}

Json write_operand(const Operand& operand);
Operand read_operand(const Json& json);

Json write_operands(std::span<const Operand> operands) {
  Json json = Json::array();
  for (const Operand& operand : operands) json.push_back(write_operand(operand));
  return json;
}

std::vector<Operand> read_operands(const Json& json) {
  std::vector<Operand> operands;
  for (const Json& item : json) operands.push_back(read_operand(item));
  return operands;
}

Json write_operand(const Operand& operand) {
  Json json;
  switch (operand.kind) {
    case Kind::kNone: break;
    case Kind::kNumber: return write_number(operand.number);
    case Kind::kBytes: return {{"bytes", encode_base64(operand.bytes)}};
    case Kind::kSize: json = {{"size", operand.index}, {"negated", operand.negated}}; break;
    case Kind::kExtent:
      json = {{"extent", write_operand(operand.items.at(0))},
              {"dimension", write_optional(operand.dimension)}};
      break;
    case Kind::kTuple: return write_operands(operand.items);
    case Kind::kRead:
    case Kind::kWrite:
      json[operand.kind == Kind::kRead ? "read" : "write"] = operand.index;
      if (operand.strides) json["strides"] = *operand.strides;
      if (!operand.assumed_strides.empty())
        json["assumed_strides"] = write_operands(operand.assumed_strides);
      if (operand.shape) json["shape"] = *operand.shape;
      if (operand.address) json["address"] = write_address(*operand.address);
  }
  if (operand.divisor != 1) json["divisor"] = operand.divisor;
  return json;
}

Operand read_operand(const Json& json) {
  const auto real = [](const Json& bits) {
    return std::bit_cast<double>(bits.get<std::uint64_t>());
  };
  if (json.is_null()) return {};
  if (json.is_number_unsigned() && json.get<std::int64_t>() < 0)
    return {.kind = Kind::kNumber, .number = json.get<std::uint64_t>()};
  if (json.is_number_integer()) return {.kind = Kind::kNumber, .number = json.get<std::int64_t>()};
  if (json.is_array()) return {.kind = Kind::kTuple, .items = read_operands(json)};
  if (json.contains("float")) return {.kind = Kind::kNumber, .number = real(json["float"])};
  if (json.contains("complex")) {
    return {.kind = Kind::kNumber,
            .number = std::complex(real(json["complex"].at(0)), real(json["complex"].at(1)))};
  }
  if (json.contains("bytes")) return {.kind = Kind::kBytes, .bytes = bytes_of(json["bytes"])};
  const auto divisor = json.value<std::int64_t>("divisor", 1);
  if (divisor < 1) refuse_damaged("a divisor that is not positive");
  if (json.contains("size")) {
    return {.kind = Kind::kSize,
            .index = json["size"].get<std::size_t>(),
            .negated = json.at("negated").get<bool>(),
            .divisor = divisor};
  }
  if (json.contains("extent")) {
    return {.kind = Kind::kExtent,
            .items = {read_operand(json["extent"])},
            .dimension = read_optional<std::size_t>(json.at("dimension")),
            .divisor = divisor};
  }
  const bool read = json.contains("read");
  return {.kind = read ? Kind::kRead : Kind::kWrite,
          .index = json.at(read ? "read" : "write").get<std::size_t>(),
          .strides = read_optional<std::vector<std::int64_t>>(json.value("strides", Json())),
          .shape = read_optional<std::vector<std::int64_t>>(json.value("shape", Json())),
          .address = read_address(json.value("address", Json())),
          .assumed_strides = json.contains("assumed_strides")
                                 ? read_operands(json["assumed_strides"])
                                 : std::vector<Operand>()};
}

Json write_view(const WrittenView& view) {
  return {{"write", view.slot},
          {"base", view.base},
          {"dtype", name_of(view.dtype)},
          {"offset", write_operand(view.offset)},
          {"shape", write_operands(view.shape)},
          {"strides", write_operands(view.strides)},
          {"base_strides", write_operands(view.base_strides)}};
}

WrittenView read_view(const Json& json) {
  const auto slot = json.at("write").get<std::size_t>();
  WrittenView view{slot,
                   json.value("base", slot),
                   read_dtype(json.at("dtype")),
                   read_operand(json.at("offset")),
                   read_operands(json.at("shape")),
                   read_operands(json.at("strides")),
                   read_operands(json.at("base_strides"))};
  if (view.strides.size() != view.shape.size())
    refuse_damaged("a view without one stride for each size");
  return view;
}

}  // namespace

std::string write_launch(const LaunchPlan& plan) {
  Json json = {{"geometry", write_operands(plan.geometry)},
               {"over", plan.over},
               {"arguments", write_operands(plan.arguments)}};
  for (const WrittenView& view : plan.views) json["views"].push_back(write_view(view));
  if (plan.binaries)
    json["binaries"] = {{"read", plan.binaries->read}, {"checksum", plan.binaries->checksum}};
  return dump(json);
}

LaunchPlan read_launch(const std::string& document) {
  return read_document(document, [](const Json& json) {
    LaunchPlan plan{.over = json.at("over").get<bool>()};
    for (std::size_t index = 0; index < plan.geometry.size(); ++index)
      plan.geometry[index] = read_operand(json.at("geometry").at(index));
    plan.arguments = read_operands(json.at("arguments"));
    for (const Json& view : json.value("views", Json::array()))
      plan.views.push_back(read_view(view));
    if (const auto found = json.find("binaries"); found != json.end())
      plan.binaries = {found->at("read").get<std::size_t>(),
                       found->at("checksum").get<std::string>()};
    return plan;
  });
}

}  // namespace cukiln::detail
