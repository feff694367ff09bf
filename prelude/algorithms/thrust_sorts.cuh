// Thrust's sorts, which are all stable here. Each takes a policy first.
#pragma once

#include "functors.cuh"
#include "radix_sort.cuh"
#include "thrust_policies.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms::with_policy {

template <template <class> class Functor, class Before, class Key>
constexpr bool kIsFunctor =
    std::is_same_v<Before, Functor<Key>> || std::is_same_v<Before, Functor<void>>;

template <class P, class Key, class Value, class Before>
void merge_sort(P& policy, Key* keys, Value* values, long count, Before before) {
  const size_t key_bytes = count * sizeof(Key), value_bytes = values ? count * sizeof(Value) : 0;
  const Scratch scratch(policy, Workspace::aligned(key_bytes) + value_bytes);
  Key* spare_keys = scratch.template at<Key>();
  Value* spare_values =
      values ? scratch.template at<Value>(Workspace::aligned(key_bytes)) : nullptr;
  for (long width = 1; width < count; width *= 2) {
    launch_steps<MergeStep>(policy.stream, count, keys, values, spare_keys, spare_values, count,
                            width, before);
    std::swap(keys, spare_keys);
    std::swap(values, spare_values);
  }
  if (keys == scratch.template at<Key>()) {
    copy_bytes(policy, spare_keys, keys, key_bytes);
    copy_bytes(policy, spare_values, values, value_bytes);
  }
  policy.finish();
}

template <class P, class Key, class Value, class Before>
void sort_on_device(P& policy, Key* keys, Value* values, long count, Before before) {
  constexpr bool kDescends = kIsFunctor<functors::greater, Before, Key>;
  if constexpr (kIsRadixKey<Key> && (kDescends || kIsFunctor<functors::less, Before, Key>)) {
    run_with_scratch(policy, [&](Workspace space) {
      return radix_sort_of(space, Route<Key>(keys, keys), Route<Value>(values, values), count,
                           kDescends, 0, 8 * sizeof(Key))
          .whole();
    });
  } else {
    merge_sort(policy, keys, values, count, before);
  }
}

/// The indices of the keys in sorted order. This spares host code the compiling of <algorithm>.
template <class Keys, class Before>
std::vector<long> sorted_indices(Keys keys, long count, Before before) {
  std::vector<long> from(count), to(count);
  for (long index = 0; index < count; ++index) from[index] = index;
  for (long width = 1; width < count; width *= 2, from.swap(to)) {
    for (long at = 0; at < count;) {
      const long middle = at + width < count ? at + width : count;
      const long end = middle + width < count ? middle + width : count;
      for (long left = at, right = middle; at < end; ++at) {
        const bool takes_right =
            left == middle || (right < end && before(keys[from[right]], keys[from[left]]));
        to[at] = from[takes_right ? right++ : left++];
      }
    }
  }
  return from;
}

template <class Data>
void reorder(Data data, const std::vector<long>& indices) {
  const std::vector<ValueOf<Data>> unsorted(data, data + indices.size());
  for (const long index : indices) *data++ = unsorted[index];
}

template <class P, class Keys, class Before = functors::less<>>
void sort(P policy, Keys first, Keys last, Before before = {}) {
  if (last - first < 2) return;
  if constexpr (kRunsOnDevice<P, Keys>) {
    sort_on_device(policy, as_output(first), static_cast<Absent*>(nullptr), last - first, before);
  } else {
    reorder(first, sorted_indices(first, last - first, before));
  }
}

template <class P, class Keys, class Values, class Before = functors::less<>>
void sort_by_key(P policy, Keys first, Keys last, Values values, Before before = {}) {
  if (last - first < 2) return;
  if constexpr (kRunsOnDevice<P, Keys, Values>) {
    sort_on_device(policy, as_output(first), as_output(values), last - first, before);
  } else {
    const std::vector<long> indices = sorted_indices(first, last - first, before);
    reorder(first, indices);
    reorder(values, indices);
  }
}

}  // namespace cukiln::algorithms::with_policy
#endif
