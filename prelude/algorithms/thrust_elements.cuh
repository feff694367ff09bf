// Thrust's algorithms that treat each element by itself. Each takes a policy first.
#pragma once

#include "functors.cuh"
#include "thrust_policies.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms::with_policy {

template <class P, class In, class T>
void copy_to_device(P& policy, In first, In last, T* out) {
  using Vector = std::vector<T>;
  static_assert(!std::is_same_v<T, bool> || std::is_pointer_v<In>,
                "cukiln copies bools from pointers alone");
  if constexpr (std::is_same_v<In, T*> || std::is_same_v<In, const T*>) {
    copy_bytes(policy, out, first, (last - first) * sizeof(T));
    policy.wait();
  } else if constexpr (std::is_same_v<In, typename Vector::iterator> ||
                       std::is_same_v<In, typename Vector::const_iterator>) {
    if (first != last) copy_to_device(policy, &*first, &*first + (last - first), out);
  } else {
    const Vector staged(first, last);
    copy_to_device(policy, staged.data(), staged.data() + staged.size(), out);
  }
}

template <class P, class In, class Out>
Out copy_to_host(P& policy, In in, long count, Out out) {
  using T = ValueOf<In>;
  if (count <= 0) return out;
  if constexpr (!std::is_pointer_v<In>) {
    const Scratch scratch(policy, count * sizeof(T));
    launch_steps<CopyStep>(policy.stream, count, in, scratch.template at<T>());
    static_assert(std::is_default_constructible_v<T>, "mark the iterator's functor __host__ too");
    return copy_to_host(policy, scratch.template at<T>(), count, out);
  } else if constexpr (std::is_same_v<Out, T*>) {
    copy_bytes(policy, out, in, count * sizeof(T));
    policy.wait();
    return out + count;
  } else {
    // A std::vector would pack bools.
    std::vector<std::array<T, 1>> staged(count);
    copy_to_host(policy, in, count, staged[0].data());
    for (const auto& each : staged) *out++ = each[0];
    return out;
  }
}

template <class P, class In, class Out>
Out copy(P policy, In first, In last, Out out) {
  constexpr bool kIsFree = std::is_same_v<P, Policy<>>;
  constexpr int kFrom = Operand<In>::kPlace, kTo = Operand<Out>::kPlace;
  if constexpr (kIsFree && kFrom == kOnHost && kTo == kOnDevice) {
    copy_to_device(policy, first, last, as_output(out));
    return out + (last - first);
  } else if constexpr (kIsFree && kFrom == kOnDevice && kTo == kOnHost) {
    return copy_to_host(policy, as_input(first), last - first, out);
  } else if constexpr (kRunsOnDevice<P, In, Out>) {
    run_steps<CopyStep, true>(policy, last - first, as_input(first), as_output(out));
    return out + (last - first);
  } else {
    for (; first != last; ++first) *out++ = *first;
    return out;
  }
}

template <class P, class In, class Out>
Out copy_n(P policy, In first, long count, Out out) {
  return with_policy::copy(policy, first, first + (count > 0 ? count : 0), out);
}

template <class P, class Out, class T>
Out fill_n(P policy, Out first, long count, T value) {
  return with_policy::copy_n(policy, ConstantIterator<T>(value), count, first);
}

template <class P, class Out, class T>
void fill(P policy, Out first, Out last, T value) {
  with_policy::fill_n(policy, first, last - first, value);
}

template <class P, class Out, class T = ValueOf<Out>>
void sequence(P policy, Out first, Out last, T start = T(0), T stride = T(1)) {
  static_assert(std::is_arithmetic_v<T>, "cukiln makes sequences of built-in numbers alone");
  constexpr bool kOn = kRunsOnDevice<P, Out>;
  run_steps<SequenceStep, kOn>(policy, last - first, output_on<kOn>(first), start, stride);
}

template <class P, class In, class Function>
In for_each(P policy, In first, In last, Function function) {
  constexpr bool kOn = kRunsOnDevice<P, In>;
  run_steps<CallStep, kOn>(policy, last - first, input_on<kOn>(first), function);
  return last;
}

template <class P, class In, class Out, class Function>
Out transform(P policy, In first, In last, Out out, Function function) {
  constexpr bool kOn = kRunsOnDevice<P, In, Out>;
  run_steps<TransformStep, kOn>(policy, last - first, input_on<kOn>(first), output_on<kOn>(out),
                                function);
  return out + (last - first);
}

template <class P, class Left, class Right, class Out, class Function>
Out transform(P policy, Left first, Left last, Right right, Out out, Function function) {
  constexpr bool kOn = kRunsOnDevice<P, Left, Right, Out>;
  run_steps<TransformStep, kOn>(policy, last - first, input_on<kOn>(first), input_on<kOn>(right),
                                output_on<kOn>(out), function);
  return out + (last - first);
}

template <class P, class Map, class In, class Out>
Out gather(P policy, Map first, Map last, In in, Out out) {
  constexpr bool kOn = kRunsOnDevice<P, Map, In, Out>;
  run_steps<GatherStep, kOn>(policy, last - first, input_on<kOn>(first), input_on<kOn>(in),
                             output_on<kOn>(out));
  return out + (last - first);
}

template <class P, class In, class Map, class Out>
void scatter(P policy, In first, In last, Map map, Out out) {
  constexpr bool kOn = kRunsOnDevice<P, In, Map, Out>;
  run_steps<ScatterStep, kOn>(policy, last - first, input_on<kOn>(first), input_on<kOn>(map),
                              output_on<kOn>(out));
}

template <bool IsUpper, class P, class Sorted, class In, class Out, class Before>
Out find_bounds(P& policy, Sorted first, Sorted last, In wanted, In wanted_end, Out out,
                Before before) {
  constexpr bool kOn = kRunsOnDevice<P, Sorted, In, Out>;
  run_steps<BoundStep<IsUpper>, kOn>(policy, wanted_end - wanted, input_on<kOn>(first),
                                     long(last - first), input_on<kOn>(wanted), output_on<kOn>(out),
                                     before);
  return out + (wanted_end - wanted);
}

template <class P, class Sorted, class In, class Out, class Before = functors::less<>>
Out lower_bound(P policy, Sorted first, Sorted last, In wanted, In wanted_end, Out out,
                Before before = {}) {
  return find_bounds<false>(policy, first, last, wanted, wanted_end, out, before);
}

template <class P, class Sorted, class In, class Out, class Before = functors::less<>>
Out upper_bound(P policy, Sorted first, Sorted last, In wanted, In wanted_end, Out out,
                Before before = {}) {
  return find_bounds<true>(policy, first, last, wanted, wanted_end, out, before);
}

}  // namespace cukiln::algorithms::with_policy
#endif
