#include <chrono>

#include "host/runtime_calls.h"

namespace cukiln::detail {
namespace {

using namespace cuda_status;
using Clock = std::chrono::steady_clock;

/// What a stream or an event is where there is no GPU.
struct Moment {
  std::optional<Clock::time_point> recorded;
};

cuda::EventHandle as_event(void* event) { return static_cast<cuda::EventHandle>(event); }

int create_moment(void** handle) {
  *handle = new Moment;
  return kSuccess;
}

int destroy_moment(void* handle) {
  delete static_cast<Moment*>(handle);
  return handle != nullptr ? kSuccess : kInvalidHandle;
}

/// After a wait, a launch from inside a kernel may turn out to have failed.
int checked(const HostLibrary& library, int status) {
  if (status == kSuccess) cuda::Gpu::at(library.current_gpu()).children().check();
  return status;
}

int synchronize(HostLibrary& library) {
  return library.has_gpu() ? checked(library, on_gpu(library, cuda::driver().synchronize_context))
                           : kSuccess;
}

int current_stream(HostLibrary& library, void** stream, int index) {
  *stream = library.has_gpu() ? library.current_stream(index) : nullptr;
  return kSuccess;
}

int stream_0(HostLibrary& library, void** stream) {
  *stream = library.has_gpu() ? library.stream_0(library.current_gpu()) : nullptr;
  return kSuccess;
}

int has_streams(HostLibrary& library) { return library.has_gpu() ? kSuccess : kNoDevice; }

int create_stream(HostLibrary& library, void** stream, unsigned flags) {
  return library.has_gpu()
             ? on_gpu(library, [&] { return cuda::driver().create_stream(stream, flags); })
             : create_moment(stream);
}

int destroy_stream(HostLibrary& library, void* stream) {
  return library.has_gpu()
             ? on_gpu(library, [&] { return cuda::driver_extras().destroy_stream(stream); })
             : destroy_moment(stream);
}

int make_stream_wait(HostLibrary& library, void* stream, void* event) {
  if (!library.has_gpu()) return kSuccess;
  return on_stream(library, stream, [&](void* on) {
    return cuda::driver_extras().make_stream_wait(on, as_event(event), 0);
  });
}

int create_event(HostLibrary& library, void** event, unsigned flags) {
  if (!library.has_gpu()) return create_moment(event);
  return on_gpu(library, [&] {
    return cuda::driver().create_event(reinterpret_cast<cuda::EventHandle*>(event), flags);
  });
}

int destroy_event(HostLibrary& library, void* event) {
  return library.has_gpu()
             ? on_gpu(library, [&] { return cuda::driver().destroy_event(as_event(event)); })
             : destroy_moment(event);
}

int record_event(HostLibrary& library, void* event, void* stream) {
  if (event == nullptr) return kInvalidHandle;
  if (library.has_gpu())
    return on_stream(library, stream,
                     [&](void* on) { return cuda::driver().record_event(as_event(event), on); });
  static_cast<Moment*>(event)->recorded = Clock::now();
  return kSuccess;
}

int wait_for_event(HostLibrary& library, void* event) {
  if (!library.has_gpu()) return kSuccess;
  return checked(library, on_gpu(library, [&] {
                   return cuda::driver_extras().synchronize_event(as_event(event));
                 }));
}

int elapsed_time(HostLibrary& library, float* milliseconds, void* start, void* end) {
  if (start == nullptr || end == nullptr) return kInvalidHandle;
  if (library.has_gpu())
    return on_gpu(library, [&] {
      return cuda::driver().elapsed_time(milliseconds, as_event(start), as_event(end));
    });
  const auto& first = static_cast<Moment*>(start)->recorded;
  const auto& last = static_cast<Moment*>(end)->recorded;
  if (!first || !last) return kInvalidHandle;
  *milliseconds = std::chrono::duration<float, std::milli>(*last - *first).count();
  return kSuccess;
}

int wait_for_stream(HostLibrary& library, void* stream) {
  return library.has_gpu()
             ? checked(library, on_stream(library, stream, cuda::driver().synchronize_stream))
             : kSuccess;
}

}  // namespace

void add_stream_calls(abi::Runtime& calls) {
  calls.synchronize = runtime_entry<synchronize>;
  calls.has_streams = runtime_entry<has_streams>;
  calls.stream_0 = runtime_entry<stream_0>;
  calls.current_stream = runtime_entry<current_stream>;
  calls.create_stream = runtime_entry<create_stream>;
  calls.destroy_stream = runtime_entry<destroy_stream>;
  calls.wait_for_stream = runtime_entry<wait_for_stream>;
  calls.make_stream_wait = runtime_entry<make_stream_wait>;
  calls.create_event = runtime_entry<create_event>;
  calls.destroy_event = runtime_entry<destroy_event>;
  calls.record_event = runtime_entry<record_event>;
  calls.wait_for_event = runtime_entry<wait_for_event>;
  calls.elapsed_time = runtime_entry<elapsed_time>;
}

}  // namespace cukiln::detail
