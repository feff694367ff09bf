#include "runtime/build.h"

#include <charconv>
#include <chrono>

#include "backend/dump.h"
#include "cache/cache.h"
#include "cukiln/error.h"
#include "runtime/build_note.h"
#include "support/log.h"
#include "support/text.h"
#include "translate/attempts.h"

namespace cukiln::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// Part of each key: change it when the fields of an entry, or their meaning, change.
constexpr std::string_view kEntryFormat = "3";

/// Under the key of a unit that failed where a later attempt did not: this, and the compiler's log.
constexpr std::string_view kFailed = "failed";

std::string key_for(const Unit& unit, std::string_view compiler) {
  std::string globals = join(unit.globals);
  for (const Unit& other : unit.others) globals += ';' + join(other.globals);
  const std::string flags = join(unit.flags, "\n");
  const std::string standard = std::to_string(unit.standard);
  std::vector<std::string_view> parts = {kEntryFormat, unit.target.arch, compiler, flags,
                                         standard,     globals,          unit.text};
  for (const Unit& other : unit.others) parts.emplace_back(other.text);
  for (const LinkedFile& file : unit.linked) parts.emplace_back(file.bytes);
  return cache_key(parts);
}

std::vector<std::uint64_t> numbers_in(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  for (const std::string_view word : split(text)) {
    std::from_chars(word.data(), word.data() + word.size(), numbers.emplace_back());
  }
  return numbers;
}

/// What the cache holds under a key.
struct Entry {
  Compiled compiled;
  /// As `Backend::compile` gives them. Only a dump needs them, and few builds have any.
  std::vector<std::string> further;
};

/// The fields that come before the symbols, which the further texts follow.
constexpr std::size_t kFixedFields = 7;

void store(const std::string& key, const Entry& entry) {
  const Compiled& compiled = entry.compiled;
  const std::string signature = join(compiled.signature, " ");
  const std::string figures =
      concat(compiled.registers, ' ', compiled.shared_bytes, ' ', compiled.cooperative, ' ',
             compiled.launches_children, ' ', compiled.symbols.size());
  const std::string children = join(compiled.children, " ");
  const std::string ptx_sizes = join(compiled.ptx_sizes, " ");
  std::vector<std::string_view> fields = {compiled.code, compiled.ptx, compiled.log, signature,
                                          figures,       children,     ptx_sizes};
  fields.insert(fields.end(), compiled.symbols.begin(), compiled.symbols.end());
  fields.insert(fields.end(), entry.further.begin(), entry.further.end());
  write_cache_entry(key, fields);
}

std::optional<Entry> fetch(const std::string& key) {
  std::optional<std::vector<std::string>> entry = read_cache_entry(key);
  if (entry && entry->size() == 2 && entry->front() == kFailed) throw CompileFailure{entry->back()};
  if (!entry || entry->size() < kFixedFields) return std::nullopt;
  std::vector<std::string>& fields = *entry;
  const std::span<const std::string> rest = std::span(fields).subspan(kFixedFields);
  const std::vector<std::uint64_t> figures = numbers_in(fields[4]);
  if (figures.size() != 5 || figures[4] > rest.size()) return std::nullopt;
  const auto further = rest.begin() + static_cast<std::ptrdiff_t>(figures[4]);
  const std::vector<std::string_view> children = split(fields[5]);
  return Entry{{.code = std::move(fields[0]),
                .ptx = std::move(fields[1]),
                .ptx_sizes = numbers_in(fields[6]),
                .log = std::move(fields[2]),
                .symbols = {rest.begin(), further},
                .signature = numbers_in(fields[3]),
                .registers = static_cast<int>(figures[0]),
                .shared_bytes = static_cast<int>(figures[1]),
                .cooperative = figures[2] != 0,
                .launches_children = figures[3] != 0,
                .children = {children.begin(), children.end()}},
               {further, rest.end()}};
}

Entry compile(const Unit& unit, const Dump& dump) {
  std::vector<std::string> further;
  try {
    Compiled compiled = backend_for(unit.target.type).compile(unit, further);
    return {std::move(compiled), std::move(further)};
  } catch (const CompileFailure&) {
    dump.add_further(further);
    throw;
  }
}

auto milliseconds_since(Clock::time_point start) {
  return (Clock::now() - start) / std::chrono::milliseconds(1);
}

Compiled fetch_or_compile(const Bundle& bundle, const Unit& unit, const std::string& name,
                          const std::string& compiler, const std::string& key) {
  const std::string label = concat(name, " for ", unit.target.arch);
  const Dump dump(unit, name, key);
  const auto dumped = [&](Entry& entry) {
    dump.add_further(entry.further);
    dump.add_ptx(entry.compiled);
    return std::move(entry.compiled);
  };
  if (std::optional<Entry> cached = fetch(key)) {
    log(concat("found ", label, " in the cache"));
    return dumped(*cached);
  }
  const Clock::time_point asked = Clock::now();
  const CacheClaim claim(key);
  if (std::optional<Entry> cached = fetch(key)) {
    log(concat("found ", label, " in the cache, after waiting ", milliseconds_since(asked), " ms"));
    return dumped(*cached);
  }
  const BuildNote note(bundle, label + unit.file, compiler, key);
  const std::string reason = !is_logging()       ? ""
                             : claim.timed_out() ? "another process took too long over it"
                                                 : note.reason();
  const Clock::time_point start = Clock::now();
  Entry entry = compile(unit, dump);
  log(concat("compiled ", label, " in ", milliseconds_since(start), " ms: ", reason));
  // The note goes first: in a cache with room for one file, the entry should be that one.
  note.store();
  store(key, entry);
  return dumped(entry);
}

std::string name_for(const Instance& instance) {
  const char* what = !instance.question                        ? ""
                     : instance.asks(Question::Kind::kValue)   ? "the value of "
                     : instance.asks(Question::Kind::kDefault) ? "a default of "
                     : instance.asks(Question::Kind::kTypes)   ? "the structs of "
                                                               : "the writes of ";
  return concat(what, to_string(instance), instance.is_checked ? " with checks" : "");
}

}  // namespace

Target target_for(Device device) {
  const bool absent = device.type == DeviceType::kCuda && device.index >= gpu_count();
  return absent ? cuda_target(typical_target().arch) : backend_for(device.type).target(device);
}

Build make_build(const Bundle& bundle, const Instance& instance, const Target& target) {
  const std::string name = name_for(instance);
  Attempts attempts(bundle, instance, target);
  std::vector<std::pair<std::string, std::string>> failures;
  while (std::optional<Translation> translation = attempts.next()) {
    const Unit& unit = translation->unit;
    const std::string compiler = backend_for(target.type).compiler_identity(unit);
    const std::string key = key_for(unit, compiler);
    try {
      Build build{.compiled = fetch_or_compile(bundle, unit, name, compiler, key),
                  .globals = std::move(translation->globals),
                  .unshared_state = std::move(translation->unshared_state),
                  .target = target,
                  .approach = attempts.approach(),
                  .tricks = std::move(translation->tricks),
                  .launches_children = translation->launches_children,
                  .field_names = std::move(translation->field_names)};
      if (!instance.question)
        build.signature = decode_signature(build.compiled.signature, translation->kernel);
      for (const auto& [failed, log] : failures) {
        if (!has_cache_file(failed)) write_cache_entry(failed, {kFailed, log});
      }
      return build;
    } catch (const CompileFailure& failure) {
      attempts.note_failure(*translation, failure.log);
      failures.emplace_back(key, failure.log);
    }
  }
  attempts.fail(name);
}

}  // namespace cukiln::detail
