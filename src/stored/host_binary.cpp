#include "stored/host_binary.h"

#include "stored/documents.h"
#include "stored/json.h"
#include "support/log.h"
#include "support/processor.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::string_view kAlgorithms = "algorithms";

std::string entry_name(std::string_view part) { return concat(kPortableProcessor, "/host ", part); }

std::string_view entry_of(const Prebuilt& prebuilt, std::string_view name) {
  if (const auto entry = prebuilt.find_entry(name)) return *entry;
  refuse_damaged_binary(concat("an archive with no entry '", name, '\''));
}

}  // namespace

std::optional<HostSettings> for_other_machines(HostSettings settings) {
  bool was_native = false;
  for (std::vector<std::string>* flags : {&settings.flags, &settings.plain_flags}) {
    for (std::string& flag : *flags) {
      if (!is_one_of(flag, {"-march=native", "-mcpu=native"})) continue;
      flag = concat("-march=", kPortableProcessor);
      was_native = true;
    }
  }
  return was_native ? std::optional(std::move(settings)) : std::nullopt;
}

void add_host_binary(ArchiveEntries& entries, const HostCode& code) {
  const bool has_algorithms = code.module != code.origin;
  entries[entry_name("library")] = code.bytes;
  entries[entry_name("note")] =
      dump({{"initializers", {code.initializers.offset, code.initializers.count}},
            {"has_threads", code.text.has_threads},
            {"state", code.text.state},
            {"writes_symbols", code.text.writes_symbols},
            {"has_algorithms", has_algorithms}});
  // The library launches this release's algorithms, and a later one may have others.
  if (has_algorithms)
    entries[std::string(kAlgorithms)] = write_module(code.module->bundle(), {}, "");
}

std::shared_ptr<const HostCode> find_host_binary(const std::shared_ptr<ModuleState>& module,
                                                 const HostSettings& settings) {
  for (const std::shared_ptr<const Prebuilt>& prebuilt : module->prebuilt()) {
    const std::optional<std::string_view> note = prebuilt->find_entry(entry_name("note"));
    if (!note) continue;
    HostCode code{.module = module, .origin = module, .settings = settings};
    code.bytes = entry_of(*prebuilt, entry_name("library"));
    read_document(*note, [&](const Json& json) {
      json.at("initializers").at(0).get_to(code.initializers.offset);
      json.at("initializers").at(1).get_to(code.initializers.count);
      json.at("has_threads").get_to(code.text.has_threads);
      json.at("state").get_to(code.text.state);
      json.at("writes_symbols").get_to(code.text.writes_symbols);
      if (!json.at("has_algorithms").get<bool>()) return;
      const auto as_stored = [prebuilt](Bundle& bundle) {
        bundle = read_bundle(entry_of(*prebuilt, kAlgorithms));
      };
      code.module = {module, &module->with(std::string(kAlgorithms), as_stored)};
    });
    log("found the host code prebuilt");
    return std::make_shared<const HostCode>(std::move(code));
  }
  return nullptr;
}

}  // namespace cukiln::detail
