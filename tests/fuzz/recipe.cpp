// The stored format. A checksum would stop nearly every input, so its lines are read as the three
// documents too.

#include "fuzz.h"
#include "stored/archive.h"
#include "stored/build_entry.h"
#include "stored/documents.h"
#include "stored/envelope.h"
#include "support/text.h"

void cukiln::detail::fuzz(std::string_view input) {
  attempt([&] { unseal(input); });
  attempt([&] { Archive(input).find("contents"); });
  attempt([&] { read_build(input, {}, "sm_90"); });
  std::vector<std::string_view> lines = split(input, "\n");
  lines.resize(3);
  const std::string kernel(lines[1]);
  require(unseal(seal({.kernel = kernel})).kernel == kernel, "a sealed recipe reads back");
  attempt([&] { write_launch(read_launch(std::string(lines[2]))); });
  int version = 1;
  write_kernel(read_kernel(read_module(std::string(lines[0])), kernel), version);
}
