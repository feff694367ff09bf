// CUB's device-wide algorithms, for host code. This folder is read as a source's own headers are:
// both sides see the kernels, and the host alone, which has no __CUDA_ARCH__, the names in `cub`.
// for: DeviceScan DeviceReduce DeviceRadixSort DeviceSegmented* DeviceSelect DeviceRunLengthEncode
// for: DoubleBuffer
#pragma once

// A plain C++ file can hold no kernel.
#ifdef __CUDACC__
#include "cub_reductions.cuh"
#include "cub_scans.cuh"
#include "cub_sorts.cuh"

#ifndef __CUDA_ARCH__
namespace cub {

using cukiln::algorithms::DoubleBuffer;
using cukiln::algorithms::KeyValuePair;

using DeviceRadixSort = cukiln::algorithms::CubRadixSort;
using DeviceReduce = cukiln::algorithms::CubReduce;
using DeviceRunLengthEncode = cukiln::algorithms::CubRunLengthEncode;
using DeviceScan = cukiln::algorithms::CubScan;
using DeviceSegmentedRadixSort = cukiln::algorithms::CubSegmentedRadixSort;
using DeviceSegmentedReduce = cukiln::algorithms::CubSegmentedReduce;
using DeviceSelect = cukiln::algorithms::CubSelect;

// CUB 3 dropped these.
using Sum = cukiln::algorithms::functors::plus<>;
using Max = cukiln::algorithms::functors::maximum<>;
using Min = cukiln::algorithms::Swapped<cukiln::algorithms::functors::minimum<>>;

}  // namespace cub
#endif
#endif
