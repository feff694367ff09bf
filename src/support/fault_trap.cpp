#include "support/fault_trap.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <utility>

#include "support/blank_memory.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::size_t kStackBytes = std::size_t{64} << 10;
constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

std::array<struct sigaction, NSIG> earlier_actions;
thread_local FaultTrap* armed = nullptr;

void pass_on(int signal, siginfo_t* info, void* state) {
  const struct sigaction& earlier = earlier_actions[static_cast<std::size_t>(signal)];
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, info, state);
  // A fault comes again once this returns. A signal that was sent does not.
  sigaction(signal, &earlier, nullptr);
  if (info->si_code <= 0) (void)raise(signal);
}

}  // namespace

struct FaultHandler {
  static void handle(int signal, siginfo_t* info, void* state) {
    if (signal == SIGSEGV && info->si_code > 0 && BlankMemory::mend(info->si_addr)) return;
    // Python's faulthandler raises a fault again. One that `kill` sent is no fault.
    FaultTrap* const trap = info->si_code != SI_USER ? std::exchange(armed, nullptr) : nullptr;
    if (trap == nullptr) return pass_on(signal, info, state);
    trap->signal_ = signal;
    trap->address_ = info->si_addr;
    trap->has_address_ = info->si_code > 0 && info->si_code != SI_KERNEL;
    trap->escape_(trap->context_);
  }
};

FaultTrap::FaultTrap() : stack_(kStackBytes) {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action{};
    action.sa_sigaction = FaultHandler::handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : kSignals)
      sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
  });
  stack_t present{};
  if (sigaltstack(nullptr, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0) return;
  const stack_t own{.ss_sp = stack_.begin(), .ss_size = kStackBytes};
  uses_stack_ = sigaltstack(&own, nullptr) == 0;
}

FaultTrap::~FaultTrap() {
  stack_t present{};
  const stack_t none{.ss_flags = SS_DISABLE};
  if (uses_stack_ && sigaltstack(nullptr, &present) == 0 && present.ss_sp == stack_.begin())
    sigaltstack(&none, nullptr);
}

void FaultTrap::arm(Escape escape, void* context) {
  escape_ = escape;
  context_ = context;
  armed = this;
}

std::string FaultTrap::run(const std::function<void()>& work) {
  sigjmp_buf place;
  FaultTrap* const outer = armed;
  // NOLINTBEGIN(cert-err52-cpp): nothing can be thrown from a fault.
  if (sigsetjmp(place, 0) == 0) {
    arm([](void* context) { siglongjmp(*static_cast<sigjmp_buf*>(context), 1); }, &place);
    work();
  }
  // NOLINTEND(cert-err52-cpp)
  std::string fault = disarm();
  armed = outer;
  return fault;
}

std::string FaultTrap::disarm() {
  armed = nullptr;
  const int signal = std::exchange(signal_, 0);
  if (signal == 0) return {};
  if (signal == SIGFPE) return "an integer division by zero, or of the least integer by -1";
  if (signal == SIGILL) return "code that the compiler took for unreachable";
  return has_address_ ? concat("an access to the address ", address_,
                               ", which has no memory, or more local memory than a thread has")
                      : "an access through a pointer that is misaligned or no address";
}

}  // namespace cukiln::detail
