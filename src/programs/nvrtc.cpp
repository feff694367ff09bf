// cukiln-nvrtc, which src/backend/cuda/nvrtc_jobs.h describes. A failure only leaves no result.

#include <cstdlib>

#include "backend/cuda/nvrtc_jobs.h"

int main(int count, char** words) {
  if (count != 4) return 2;
  try {
    cukiln::detail::cuda::serve_nvrtc(words[1], words[2], words[3]);
  } catch (...) {
    return 1;
  }
  // NVRTC's destructors would keep the caller waiting.
  std::_Exit(0);
}
