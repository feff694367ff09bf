// PyTorch's log, and the checks that take a message as a stream does.
// when: LOG LOG_IF VLOG VLOG_IF FLAGS_caffe2_log_level TORCH_CHECK_EQ TORCH_CHECK_NE TORCH_CHECK_LT
// when: TORCH_CHECK_LE TORCH_CHECK_GT TORCH_CHECK_GE
#pragma once

#include <sstream>

#include "torch_errors.h"

/// Each library has its own. As in PyTorch, warnings are the least that is printed.
inline int FLAGS_caffe2_log_level = 1;

namespace cukiln::host {

// `LOG(FATAL)` would end the process, and so is left to PyTorch's own headers.
enum Severity { kLogINFO, kLogWARNING, kLogERROR };

struct Message {
  template <class T>
  Message& operator<<(const T& value) {
    stream << value;
    return *this;
  }
  Message& operator<<(std::ostream& (*manipulator)(std::ostream&)) {
    stream << manipulator;
    return *this;
  }

  std::ostringstream stream;
};

/// Its `&` binds less tightly than the message's `<<`.
struct Log {
  void operator&(const Message& message) const {
    if (level < FLAGS_caffe2_log_level) return;
    fprintf(stderr, "[%c %s:%d] %s\n", level < 0 ? 'V' : "IWE"[level], file, line,
            message.stream.str().c_str());
  }

  int level;
  const char* file;
  int line;
};

struct FailedCheck {
  [[noreturn]] void operator&(const Message& message) const { AT_ERROR(message.stream.str()); }
};

}  // namespace cukiln::host

#define CUKILN_LOG_IF(level, condition) \
  !(condition) ? void() : ::cukiln::host::Log{level, __FILE__, __LINE__} & ::cukiln::host::Message()
#define LOG_IF(severity, condition) CUKILN_LOG_IF(::cukiln::host::kLog##severity, condition)
#define LOG(severity) CUKILN_LOG_IF(::cukiln::host::kLog##severity, true)
#define VLOG_IF(level, condition) CUKILN_LOG_IF(-(level), condition)
#define VLOG(level) VLOG_IF(level, true)

#define CUKILN_CHECK_THAT(a, relation, b)                                                     \
  ((a)relation(b)) ? void()                                                                   \
                   : ::cukiln::host::FailedCheck() & ::cukiln::host::Message()                \
                                                         << "Check failed: " #a " " #relation \
                                                            " " #b " ("                       \
                                                         << (a) << " vs. " << (b) << "). "
#define TORCH_CHECK_EQ(a, b) CUKILN_CHECK_THAT(a, ==, b)
#define TORCH_CHECK_NE(a, b) CUKILN_CHECK_THAT(a, !=, b)
#define TORCH_CHECK_LT(a, b) CUKILN_CHECK_THAT(a, <, b)
#define TORCH_CHECK_LE(a, b) CUKILN_CHECK_THAT(a, <=, b)
#define TORCH_CHECK_GT(a, b) CUKILN_CHECK_THAT(a, >, b)
#define TORCH_CHECK_GE(a, b) CUKILN_CHECK_THAT(a, >=, b)
