#include "stored/documents.h"

#include "runtime/kernel_state.h"
#include "source/flags.h"
#include "stored/json.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

/// Pieces of text, and for each long run of line ends its length. Erased code leaves such runs.
Json write_text(std::string_view text) {
  constexpr std::string_view kRun = "\n\n\n\n\n\n\n\n";
  Json pieces = Json::array();
  while (!text.empty()) {
    const bool run = text.starts_with(kRun);
    const std::size_t length =
        std::min(run ? text.find_first_not_of('\n') : text.find(kRun), text.size());
    pieces.push_back(run ? Json(length) : Json(text.substr(0, length)));
    text.remove_prefix(length);
  }
  return pieces;
}

std::string read_text(const Json& pieces, std::size_t& room) {
  std::string text;
  for (const Json& piece : pieces) {
    const std::size_t length =
        piece.is_string() ? piece.get_ref<const std::string&>().size() : piece.get<std::size_t>();
    if (length > room) refuse_damaged("sources past the size limit");
    room -= length;
    text += piece.is_string() ? piece.get<std::string>() : std::string(length, '\n');
  }
  return text;
}

Json write_device(const std::optional<Device>& device) {
  if (!device) return nullptr;
  return {device->type == DeviceType::kCuda ? "cuda" : "cpu", device->index};
}

std::optional<Device> read_device(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return json.at(0) == "cuda" ? Device::cuda(json.at(1).get<int>()) : Device::cpu();
}

/// A name goes between the quotes of a `#line`, and no further: nothing is written under it.
std::string read_file_name(const Json& json) {
  auto name = json.get<std::string>();
  if (name.find_first_of(std::string_view("\"\\\n\r\0", 5)) != std::string::npos)
    refuse_damaged("a file name that is not valid");
  return name;
}

Bundle bundle_in(const Json& json) {
  Bundle bundle;
  // Decoding can make a legacy encoding twice as long.
  std::size_t room = 2 * kMaxSourceBytes;
  for (const Json& file : json.at("files")) {
    SourceFile& added = bundle.files.emplace_back(
        SourceFile{read_file_name(file.at("name")), read_text(file.at("text"), room)});
    for (const auto& [spelling, index] : file.at("includes").items()) {
      if (index.get<std::size_t>() >= json.at("files").size())
        refuse_damaged("an include of a file that it lacks");
      added.includes[spelling] = index.get<std::size_t>();
    }
  }
  bundle.source_count = json.at("sources").get<std::size_t>();
  if (bundle.source_count < 1 || bundle.source_count > bundle.files.size())
    refuse_damaged("a source that it lacks");
  bundle.linked_source_count = json.value("linked_sources", std::size_t{0});
  if (bundle.linked_source_count >= bundle.source_count) refuse_damaged("no source of its own");
  for (const Json& file : json.at("linked"))
    bundle.linked.push_back({read_file_name(file.at("name")), bytes_of(file.at("bytes"))});
  bundle.directives = json.at("directives").get<std::string>();
  for (const std::string_view line : split(bundle.directives, "\n")) {
    if (split(line, " (").size() < 2) refuse_damaged("a define with no name");
  }
  bundle.flags = read_flags(json.at("flags").get<std::vector<std::string>>()).compiler;
  bundle.standard = json.at("standard").get<int>();
  return bundle;
}

Json json_of(const Kernel& kernel) {
  const KernelState& state = kernel.state();
  Json json = Json::object();
  if (const Overloads* overloads = state.overloads()) {
    for (const Kernel& each : overloads->kernels()) json["overloads"].push_back(json_of(each));
    return json;
  }
  const Settings& settings = state.settings();
  Json arguments = Json::array();
  for (const auto& given : state.template_arguments().given())
    arguments.push_back(write_optional(given));
  const std::optional<Dim3>& cluster = settings.cluster;
  json = {{"name", state.module()->contents().listed_name(instance_of(state.whole()))},
          {"template_arguments", arguments},
          {"writes", write_optional(settings.writes)},
          {"strided", write_optional(settings.strided)},
          {"device", write_device(settings.device)},
          {"cooperative", write_optional(settings.cooperative)},
          {"cluster", cluster ? Json{cluster->x, cluster->y, cluster->z} : Json()},
          {"max_child_launches", write_optional(settings.max_child_launches)}};
  // A reader that ignores it launches to the same effect.
  if (settings.overlap) json["overlap"] = *settings.overlap;
  if (const FlatKernel* flat = state.flat()) {
    const std::string form = without_checked_notes(flat->text);
    if (form != plain_form(state.whole().parameters.size())) json["form"] = form;
  }
  return json;
}

Kernel kernel_in(const Module& module, const Json& json) {
  Kernel kernel = module[json.at("name").get<std::string>()];
  if (kernel.state().overloads() != nullptr) refuse_damaged("the name of several kernels");
  std::vector<std::optional<std::string>> texts;
  for (const Json& text : json.at("template_arguments"))
    texts.push_back(read_optional<std::string>(text));
  const auto cluster = read_optional<std::array<std::int64_t, 3>>(json.at("cluster"));
  kernel =
      kernel.specialize(TemplateArguments::as_list(kernel.state().whole(), texts))
          .configure({
              .writes = read_optional<std::vector<std::string>>(json.at("writes")),
              .strided = read_optional<std::vector<std::string>>(json.at("strided")),
              .device = read_device(json.at("device")),
              .cooperative = read_optional<bool>(json.at("cooperative")),
              .cluster = cluster ? std::optional(Dim3((*cluster)[0], (*cluster)[1], (*cluster)[2]))
                                 : std::nullopt,
              .max_child_launches = read_optional<std::int64_t>(json.at("max_child_launches")),
              .overlap = read_optional<bool>(json.value("overlap", Json())),
          });
  if (!json.contains("form")) return kernel;
  return Kernel(kernel.state().with_form(json["form"].get<std::string>()));
}

}  // namespace

std::string write_module(const Bundle& bundle, const std::vector<GlobalValue>& values,
                         const std::string& identity) {
  Json json = {{"files", Json::array()},   {"sources", bundle.source_count},
               {"linked", Json::array()},  {"directives", bundle.directives},
               {"flags", bundle.flags},    {"standard", bundle.standard},
               {"globals", Json::array()}, {"identity", identity}};
  for (const SourceFile& file : bundle.files) {
    json["files"].push_back(
        {{"name", file.name}, {"text", write_text(file.text)}, {"includes", file.includes}});
  }
  if (bundle.linked_source_count != 0) json["linked_sources"] = bundle.linked_source_count;
  for (const LinkedFile& file : bundle.linked)
    json["linked"].push_back({{"name", file.name}, {"bytes", encode_base64(file.bytes)}});
  for (const GlobalValue& value : values) {
    const std::string_view bytes(reinterpret_cast<const char*>(value.bytes.data()),
                                 value.bytes.size());
    json["globals"].push_back({{"name", value.name},
                               {"device", write_device(value.device)},
                               {"bytes", encode_base64(bytes)}});
  }
  return dump(json);
}

Bundle read_bundle(std::string_view document) { return read_document(document, bundle_in); }

Module read_module(const std::string& document) {
  return read_document(document, [](const Json& json) {
    const auto state = std::make_shared<ModuleState>(bundle_in(json));
    for (const Json& value : json.at("globals")) {
      const std::string bytes = bytes_of(value.at("bytes"));
      state->globals().set(value.at("name").get<std::string>(), std::as_bytes(std::span(bytes)),
                           read_device(value.at("device")));
    }
    return Module(state);
  });
}

std::string write_kernel(const Kernel& kernel, int& version) {
  const Json json = json_of(kernel);
  if (json.contains("form") || json.contains("overloads")) version = std::max(version, 2);
  return dump(json);
}

Kernel read_kernel(const Module& module, const std::string& document) {
  return read_document(document, [&](const Json& json) {
    if (!json.contains("overloads")) return kernel_in(module, json);
    std::vector<Kernel> kernels;
    for (const Json& each : json["overloads"]) kernels.push_back(kernel_in(module, each));
    if (kernels.empty()) refuse_damaged("an overloaded kernel with no overload");
    return overloaded(std::move(kernels));
  });
}

}  // namespace cukiln::detail
