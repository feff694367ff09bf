#include "backend/cpu/rewrite/adapt.h"

#include "source/hidden_templates.h"

namespace cukiln::detail {

void adapt_for_cpu(Draft& draft, bool is_checked) {
  const auto run = [&](void (*pass)(Code&)) {
    Code code(draft);
    pass(code);
    code.commit();
  };
  qualify_hidden_templates(draft);
  // Each pass reads what those before it wrote, so their order matters.
  if (is_checked) run(mark_skipped_barriers);
  for (const auto pass : {refuse_gpu_constructs, adapt_shared_memory, interchange_grid_stride_loop,
                          await_late_reads, keep_warps_in_step, order_arguments, clamp_shifts}) {
    run(pass);
  }
}

}  // namespace cukiln::detail
