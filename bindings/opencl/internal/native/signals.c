// Keeps the process's signal handling as it was while drivers, and the LLVM in them, install their own.
#define _GNU_SOURCE
#include "native.h"

#ifdef _WIN32
struct result clrepl_guarded_call(int fn, const uint64_t *a) { return clrepl_call(fn, a); }
void clrepl_hint_on_fault(const char *in_kernel, const char *in_build) {}
void clrepl_die_quietly(void) {}
#else
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { CLASSIC_SIGNALS = 32 };

static pthread_mutex_t guard_lock = PTHREAD_MUTEX_INITIALIZER;
static int guards;
static struct sigaction saved[CLASSIC_SIGNALS];

// PoCL's SIGFPE handler stays, because it is what lets a kernel divide by zero. Go needs it on the signal stack.
static void restore_handlers(void) {
  for (int sig = 1; sig < CLASSIC_SIGNALS; sig++) {
    struct sigaction now;
    if (sigaction(sig, NULL, &now) || now.sa_sigaction == saved[sig].sa_sigaction) continue;
    if (sig == SIGFPE && !(now.sa_flags & SA_RESETHAND)) {
      now.sa_flags |= SA_ONSTACK;
      saved[sig] = now;
    }
    sigaction(sig, &saved[sig], NULL);
  }
}

// SIGINT is blocked so that the driver's threads, and the linkers that they start, inherit the mask and outlive Ctrl-C.
struct result clrepl_guarded_call(int fn, const uint64_t *a) {
  sigset_t interrupt, mask;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interrupt, &mask);
  pthread_mutex_lock(&guard_lock);
  if (guards++ == 0)
    for (int sig = 1; sig < CLASSIC_SIGNALS; sig++) sigaction(sig, NULL, &saved[sig]);
  pthread_mutex_unlock(&guard_lock);

  struct result r = clrepl_call(fn, a);

  pthread_mutex_lock(&guard_lock);
  restore_handlers();
  guards--;
  pthread_mutex_unlock(&guard_lock);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  return r;
}

static struct sigaction chained[CLASSIC_SIGNALS];
static const char *kernel_hint, *build_hint;
static int hint_fd = 2;

static void write_hint(void) {
  static int hinted;
  if (__atomic_exchange_n(&hinted, 1, __ATOMIC_SEQ_CST)) {
    sleep(1); // Several threads of a kernel may fault at once, and the first must have time for its line.
    return;
  }
  const char *hint = kernel_hint;
  if (__atomic_load_n(&guards, __ATOMIC_SEQ_CST) > 0) {
    hint = build_hint;
    // During a build standard error may pass through a filter, which still has the compiler's last words to copy.
    nanosleep(&(struct timespec){.tv_nsec = 100 * 1000 * 1000}, NULL);
  }
  (void)!write(hint_fd, hint, strlen(hint));
}

static void on_fault(int sig, siginfo_t *info, void *context) {
  // Go gives each of its threads a signal stack, so a thread without one is the driver's.
  stack_t stack;
  int on_drivers_thread = !sigaltstack(NULL, &stack) && (stack.ss_flags & SS_DISABLE);
  if (on_drivers_thread || clrepl_in_driver || sig == SIGABRT) write_hint();
  if (!clrepl_in_driver) {
    chained[sig].sa_sigaction(sig, info, context);
    return;
  }
  // Go would add a traceback of every goroutine, which says nothing about the driver.
  signal(sig, SIG_DFL);
  raise(sig);
}

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP};

void clrepl_die_quietly(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) signal(faults[i], SIG_DFL);
}

void clrepl_hint_on_fault(const char *in_kernel, const char *in_build) {
  kernel_hint = in_kernel;
  build_hint = in_build;
  // The hint must not go into a filter of standard error, which ends with the process.
  int unfiltered = fcntl(2, F_DUPFD_CLOEXEC, 3);
  if (unfiltered >= 0) hint_fd = unfiltered;
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    int sig = faults[i];
    if (sigaction(sig, NULL, &chained[sig]) || !(chained[sig].sa_flags & SA_SIGINFO)) continue;
    struct sigaction ours = chained[sig];
    ours.sa_sigaction = on_fault;
    sigaction(sig, &ours, NULL);
  }
}
#endif
