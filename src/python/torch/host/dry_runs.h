#pragma once

#include "host/dry_run.h"
#include "python/torch/host/library.h"

// What a graph needs of a library: dry runs, the fit of sizes, and calls whose writes are checked.

namespace cukiln::python {

/// Where a tensor lies in its storage, which may have no memory.
struct StoragePlace {
  detail::DryRun::Key key = 0;
  std::size_t bytes = 0;
  std::size_t offset = 0;
};

StoragePlace place_of(const HostTensor& tensor);

/// What `data_ptr` is in the library's dry run.
void give_blank_address(PythonLibrary& library, HostTensor& tensor);

/// What Python holds of a library.
struct LibraryHandle {
  std::shared_ptr<PythonLibrary> library;
};

void add_dry_runs(nb::module_& native, nb::class_<LibraryHandle>& type);

}  // namespace cukiln::python
