#include "shrink.h"

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("forward", &shrink_forward, "Moves each element towards 0 by `width`");
  m.def("backward", &shrink_backward);
}
