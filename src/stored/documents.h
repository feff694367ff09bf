#pragma once

#include <memory>
#include <string>

#include "cukiln/kernel.h"
#include "cukiln/module.h"
#include "runtime/global_store.h"
#include "stored/launch_plan.h"
#include "translate/bundle.h"

// A recipe's three JSON documents. Each reader throws `Error` for one that is damaged.

namespace cukiln::detail {

/// `identity` tells apart modules of one source that must not share their globals.
std::string write_module(const Bundle& bundle, const std::vector<GlobalValue>& values,
                         const std::string& identity);
Module read_module(const std::string& document);
/// Of that document, the sources alone.
Bundle read_bundle(std::string_view document);

/// `version` is raised to the first that can say all of it.
std::string write_kernel(const Kernel& kernel, int& version);
Kernel read_kernel(const Module& module, const std::string& document);

std::string write_launch(const LaunchPlan& plan);
LaunchPlan read_launch(const std::string& document);

}  // namespace cukiln::detail
