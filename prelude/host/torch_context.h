// when: globalContext manual_seed
#pragma once

#include "values.h"

namespace at {

struct Context {
  static bool deterministicAlgorithms() { CUKILN_CALL(bool, "is_deterministic", "", false); }
  static bool allowTF32CuBLAS() { CUKILN_CALL(bool, "allows_tf32", "", false); }
  static void alertNotDeterministic(std::string_view caller) {
    CUKILN_CALL(void, "alert_not_deterministic", "", false, cukiln::host::value_of(caller));
  }
};

inline Context& globalContext() {
  static Context context;
  return context;
}

inline void manual_seed(uint64_t seed) {
  CUKILN_CALL(void, "manual_seed", "", false, cukiln::host::value_of(seed));
}

}  // namespace at
