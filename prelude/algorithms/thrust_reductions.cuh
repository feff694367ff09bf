// Thrust's algorithms that give the host one value. Each takes a policy first.
#pragma once

#include "functors.cuh"
#include "reduce.cuh"
#include "thrust_policies.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms::with_policy {

template <class P, class In, class T, class Op>
T reduce_count(P& policy, In in, long count, T total, Op op) {
  if constexpr (kRunsOnDevice<P, In>) {
    return run_for_result(policy, total, [&](Workspace space, T* out) {
      return launch_reduce(space, in, out, count, op, total);
    });
  } else {
    for (long index = 0; index < count; ++index) total = op(total, in[index]);
    return total;
  }
}

template <class P, class In, class T = ValueOf<In>, class Op = functors::plus<T>>
T reduce(P policy, In first, In last, T init = T(0), Op op = {}) {
  return reduce_count(policy, first, last - first, init, op);
}

template <class P, class In, class Function, class T, class Op>
T transform_reduce(P policy, In first, In last, Function function, T init, Op op) {
  return reduce_count(policy, TransformIterator<Function, In>(first, function), last - first, init,
                      op);
}

template <class P, class Left, class Right, class T, class Sum, class Product>
T inner_product(P policy, Left first, Left last, Right right, T init, Sum sum, Product product) {
  return reduce_count(policy, PairedIterator<Product, Left, Right>{first, right, product},
                      last - first, init, sum);
}

template <class P, class Left, class Right, class T>
T inner_product(P policy, Left first, Left last, Right right, T init) {
  return with_policy::inner_product(policy, first, last, right, init, functors::plus<T>(),
                                    functors::multiplies<T>());
}

template <class P, class In, class Test>
long count_if(P policy, In first, In last, Test test) {
  return with_policy::transform_reduce(policy, first, last, OneIf<Test>{test}, 0L,
                                       functors::plus<long>());
}

template <class P, class In, class T>
long count(P policy, In first, In last, T value) {
  return with_policy::count_if(policy, first, last, EqualsValue<T>{value});
}

template <class P, class In, class Before = functors::less<>>
In min_element(P policy, In first, In last, Before before = {}) {
  if (first == last) return last;
  if constexpr (kRunsOnDevice<P, In>) {
    return first + run_for_result(policy, 0L, [&](Workspace space, long* index) {
             return launch_find_extreme(space, first, last - first, before, Absent{},
                                        DiscardIterator(), index);
           });
  } else {
    In found = first;
    while (++first != last) found = before(*first, *found) ? first : found;
    return found;
  }
}

template <class P, class In, class Before = functors::less<>>
In max_element(P policy, In first, In last, Before before = {}) {
  return with_policy::min_element(policy, first, last, Swapped<Before>{before});
}

}  // namespace cukiln::algorithms::with_policy
#endif
