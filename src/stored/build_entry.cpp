#include "stored/build_entry.h"

#include "stored/archive.h"
#include "stored/json.h"
#include "support/processor.h"
#include "support/sha256.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::size_t kNameDigits = 32;
constexpr auto kQuestions = std::to_array({"value", "default", "types", "writes"});
constexpr auto kSharings = std::to_array<std::pair<GlobalDeclaration::Sharing, std::string_view>>(
    {{GlobalDeclaration::Sharing::kReadOnly, "read_only"},
     {GlobalDeclaration::Sharing::kMirrored, "mirrored"},
     {GlobalDeclaration::Sharing::kReferenced, "referenced"}});

/// One list of each struct's fields serves both ways. `Way` writes a field, or reads it.
template <typename Way>
void fields(Way& way, Approach& value) {
  way("is_full", value.is_full);
  way("keeps_torch_halves", value.keeps_torch_halves);
  way("is_strict", value.is_strict);
}

template <typename Way>
void fields(Way& way, DeclaredParameter& value) {
  way("name", value.name);
  way("type", value.type);
  way("is_number", value.is_number);
  way("least_rank", value.least_rank);
  way("exact_rank", value.exact_rank);
  way("any_strides", value.any_strides);
  way("is_simple", value.is_simple);
  way("is_reference", value.is_reference);
  way("default", value.default_value);
}

template <typename Way>
void fields(Way& way, HiddenParameter& value) {
  way("parameter", value.parameter);
  way("dimension", value.dimension);
  way("is_stride", value.is_stride);
}

template <typename Way>
void fields(Way& way, KernelDeclaration& value) {
  way("name", value.name);
  way("parameters", value.parameters);
  way("hidden", value.hidden);
}

template <typename Way>
void fields(Way& way, GlobalUse& value) {
  way("name", value.name);
  way("sharing", value.sharing);
  way("storage", value.storage);
  way("slots", value.slots);
  way("is_copied", value.is_copied);
}

template <typename Way>
void fields(Way& way, FieldName& value) {
  way("name", value.name);
  way("is_guarded", value.is_guarded);
  way("may_shadow", value.may_shadow);
}

template <typename Way>
void fields(Way& way, Build& value) {
  way("cuda_version", value.target.cuda_version);
  way("ptx_sizes", value.compiled.ptx_sizes);
  way("symbols", value.compiled.symbols);
  way("signature", value.compiled.signature);
  way("registers", value.compiled.registers);
  way("shared_bytes", value.compiled.shared_bytes);
  way("cooperative", value.compiled.cooperative);
  way("has_device_runtime", value.compiled.launches_children);
  way("children", value.compiled.children);
  way("globals", value.globals);
  way("unshared_state", value.unshared_state);
  way("approach", value.approach);
  way("may_drop_const", value.tricks.may_drop_const);
  way("differences", value.tricks.differences);
  way("launches_children", value.launches_children);
  way("field_names", value.field_names);
}

struct Writer;

template <typename T>
concept HasFields = requires(Writer& way, T& value) { fields(way, value); };

template <typename T>
concept IsListOfThose = HasFields<typename T::value_type>;

struct Writer {
  template <typename T>
  static Json of(T& value) {
    if constexpr (HasFields<T>) {
      Writer writer;
      fields(writer, value);
      return std::move(writer.json);
    } else if constexpr (IsListOfThose<T>) {
      Json list = Json::array();
      for (auto& item : value) list.push_back(of(item));
      return list;
    } else if constexpr (std::is_same_v<T, GlobalDeclaration::Sharing>) {
      return std::ranges::find(kSharings, value, [](const auto& each) { return each.first; })
          ->second;
    } else if constexpr (std::is_same_v<T, std::optional<std::string>>) {
      return write_optional(value);
    } else {
      return value;
    }
  }

  void operator()(const char* key, auto& value) { json[key] = of(value); }

  Json json = Json::object();
};

struct Reader {
  template <typename T>
  static void into(T& value, const Json& json) {
    if constexpr (HasFields<T>) {
      Reader reader{json};
      fields(reader, value);
    } else if constexpr (IsListOfThose<T>) {
      for (const Json& item : json) into(value.emplace_back(), item);
    } else if constexpr (std::is_same_v<T, GlobalDeclaration::Sharing>) {
      const auto found = std::ranges::find(kSharings, json.get<std::string>(),
                                           [](const auto& each) { return each.second; });
      if (found == kSharings.end()) refuse_damaged_binary("a global of no known kind");
      value = found->first;
    } else if constexpr (std::is_same_v<T, std::optional<std::string>>) {
      value = read_optional<std::string>(json);
    } else {
      json.get_to(value);
    }
  }

  void operator()(const char* key, auto& value) const { into(value, json.at(key)); }

  const Json& json;
};

/// As much of its declaration as `decode_signature` reads.
KernelDeclaration declaration_in(const Signature& signature) {
  KernelDeclaration kernel{.name = signature.kernel, .hidden = signature.hidden};
  for (const Parameter& each : signature.parameters) kernel.parameters.push_back(each.declared);
  return kernel;
}

}  // namespace

std::string name_of_entry(std::string_view arch, std::string_view scope, const Instance& instance) {
  Json key = {{"scope", scope},
              {"name", instance.name},
              {"template_arguments", instance.template_arguments},
              {"source", instance.source}};
  if (instance.is_global) key["is_global"] = true;
  if (instance.overload) key["overload"] = {instance.overload->index, instance.overload->count};
  if (std::optional<Question> question = instance.question) {
    key["question"] = kQuestions.at(static_cast<std::size_t>(question->kind));
    key["approach"] = Writer::of(question->approach);
  }
  for (const Place& place : instance.places.value_or(std::vector<Place>()))
    key["places"].push_back({place.parameter, place.offset, place.loads});
  return concat(arch, '/', sha256(dump(key)).substr(0, kNameDigits));
}

std::string write_build(const Build& build, const Bundle& bundle) {
  const Compiled& compiled = build.compiled;
  Build copy = build;
  KernelDeclaration kernel = declaration_in(build.signature);
  Json json = Writer::of(copy);
  json["kernel"] = Writer::of(kernel);
  json["code_bytes"] = compiled.code.size();
  json["is_whole"] =
      compiled.ptx_sizes.size() == 1 && !compiled.launches_children && bundle.linked.empty();
  return concat(dump(json), '\n', compiled.code, compiled.ptx);
}

StoredBuild read_build(std::string_view entry, const Instance& instance, std::string_view arch) {
  const std::size_t end = std::min(entry.find('\n'), entry.size());
  const std::string_view binaries = entry.substr(std::min(end + 1, entry.size()));
  return read_document(entry.substr(0, end), [&](const Json& json) {
    StoredBuild stored{.is_whole = json.at("is_whole").get<bool>()};
    Build& build = stored.build;
    build.target =
        arch == kPortableProcessor ? cpu_backend().target(Device::cpu()) : cuda_target(arch);
    build.target.arch = arch;
    Reader::into(build, json);
    const auto code_bytes = json.at("code_bytes").get<std::size_t>();
    if (code_bytes > binaries.size()) refuse_damaged_binary("an entry that is cut short");
    build.compiled.code = binaries.substr(0, code_bytes);
    build.compiled.ptx = binaries.substr(code_bytes);
    KernelDeclaration kernel;
    Reader::into(kernel, json.at("kernel"));
    if (!instance.question) build.signature = decode_signature(build.compiled.signature, kernel);
    return stored;
  });
}

}  // namespace cukiln::detail
