#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "signature/signature.h"
#include "translate/bundle.h"
#include "translate/translate.h"

namespace cukiln::detail {

/// One instance, compiled for one target. That of a question has no `signature`.
///
/// Instance -> Unit -> Compiled -> Build (an architecture) -> Program (a device) -> Variant
/// (dtypes). It needs no device, so a graph can be recorded and a file checked where there is no
/// GPU.
struct Build {
  Compiled compiled;
  Signature signature;
  std::vector<GlobalUse> globals;
  /// A variable of the binary's own that keeps its value from launch to launch.
  std::optional<std::string> unshared_state;
  /// What a question about the same instance needs, and what `Translation` says of these names.
  Target target;
  Approach approach;
  PointerTricks tricks;
  bool launches_children = false;
  std::vector<FieldName> field_names;
};

/// What to compile for, even where `device` is a GPU that this machine lacks.
Target target_for(Device device);

/// Takes the binary from the disk cache, or compiles it and puts it there. Throws `CompileError`.
Build make_build(const Bundle& bundle, const Instance& instance, const Target& target);

}  // namespace cukiln::detail
