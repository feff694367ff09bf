// Thrust's scans, and its algorithms that keep some elements. Each takes a policy first.
#pragma once

#include "compaction.cuh"
#include "functors.cuh"
#include "thrust_policies.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms::with_policy {

template <class P, class In, class Out, class Op = functors::plus<>>
Out inclusive_scan(P policy, In first, In last, Out out, Op op = {}) {
  if (first == last) return out;
  if constexpr (kRunsOnDevice<P, In, Out>) {
    run_with_scratch(policy, [&](Workspace space) {
      return launch_scan<AsInput>(space, first, out, last - first, op, Absent{});
    });
    return out + (last - first);
  } else {
    ValueOf<In> total = *first;
    for (*out++ = total; ++first != last; *out++ = total) total = op(total, *first);
    return out;
  }
}

template <class P, class In, class Out, class T = ValueOf<In>, class Op = functors::plus<>>
Out exclusive_scan(P policy, In first, In last, Out out, T total = T(), Op op = {}) {
  if (first == last) return out;
  if constexpr (kRunsOnDevice<P, In, Out>) {
    run_with_scratch(policy, [&](Workspace space) {
      return launch_scan<T>(space, first, out, last - first, op, total);
    });
    return out + (last - first);
  } else {
    for (; first != last; ++first) *out++ = std::exchange(total, T(op(total, *first)));
    return out;
  }
}

template <class P, class In, class Flags, class Out, class Test>
Out copy_if(P policy, In first, In last, Flags flags, Out out, Test test) {
  if constexpr (kRunsOnDevice<P, In, Flags, Out>) {
    return out + run_for_result(policy, 0L, [&](Workspace space, long* kept) {
             return launch_select(space, first, as_input(flags), test, last - first, out, kept);
           });
  } else {
    for (; first != last; ++first, ++flags) {
      if (test(*flags)) *out++ = *first;
    }
    return out;
  }
}

template <class P, class In, class Out, class Test>
Out copy_if(P policy, In first, In last, Out out, Test test) {
  return with_policy::copy_if(policy, first, last, first, out, test);
}

template <class P, class Data, class Same = functors::equal_to<>>
Data unique(P policy, Data first, Data last, Same same = {}) {
  if (first == last) return last;
  if constexpr (kRunsOnDevice<P, Data>) {
    return first + run_for_result(policy, 0L, [&](Workspace space, long* kept) {
             return launch_select(space, first, Absent{}, same, last - first, first, kept);
           });
  } else {
    Data kept = first;
    while (++first != last) {
      if (!same(*kept, *first)) *++kept = *first;
    }
    return ++kept;
  }
}

/// With no operator, Thrust adds in the output's type, if that has one.
template <class Values, class Totals>
using SumOfRuns = functors::plus<
    ValueOf<std::conditional_t<std::is_same_v<Totals, DiscardIterator>, Values, Totals>>>;

template <class P, class Keys, class Values, class KeysOut, class Totals,
          class Same = functors::equal_to<>, class Op = SumOfRuns<Values, Totals>>
std::pair<KeysOut, Totals> reduce_by_key(P policy, Keys first, Keys last, Values values,
                                         KeysOut keys_out, Totals totals, Same same = {},
                                         Op op = {}) {
  if constexpr (kRunsOnDevice<P, Keys, Values, KeysOut, Totals>) {
    const long runs = run_for_result(policy, 0L, [&](Workspace space, long* out) {
      return launch_reduce_runs<AsInput>(space, first, values, same, op, last - first, keys_out,
                                         totals, out);
    });
    return {keys_out + runs, totals + runs};
  } else {
    while (first != last) {
      ValueOf<Keys> key = *first;
      ValueOf<Values> total = *values;
      while (++values, ++first != last && same(key, *first)) total = op(total, *values);
      *keys_out++ = key;
      *totals++ = total;
    }
    return {keys_out, totals};
  }
}

}  // namespace cukiln::algorithms::with_policy
#endif
