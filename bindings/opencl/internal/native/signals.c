// Keeps the process's signal handling as it was while drivers, and the LLVM in them, install their own.
#define _GNU_SOURCE
#include "native.h"

#ifdef _WIN32
struct result clrepl_guarded_call(int fn, const uint64_t *a) { return clrepl_call(fn, a); }
void clrepl_hint_on_fault(const char *line) {}
void clrepl_die_quietly(void) {}
#else
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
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
static const char *hint;

// Go gives each of its threads a signal stack, so a thread without one is the driver's.
static void on_fault(int sig, siginfo_t *info, void *context) {
  static int hinted;
  stack_t stack;
  int foreign = !sigaltstack(NULL, &stack) && (stack.ss_flags & SS_DISABLE);
  if ((foreign || sig == SIGABRT) && !__atomic_exchange_n(&hinted, 1, __ATOMIC_SEQ_CST))
    (void)!write(2, hint, strlen(hint));
  chained[sig].sa_sigaction(sig, info, context);
}

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP};

void clrepl_die_quietly(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) signal(faults[i], SIG_DFL);
}

void clrepl_hint_on_fault(const char *line) {
  hint = line;
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    int sig = faults[i];
    if (sigaction(sig, NULL, &chained[sig]) || !(chained[sig].sa_flags & SA_SIGINFO)) continue;
    struct sigaction ours = chained[sig];
    ours.sa_sigaction = on_fault;
    sigaction(sig, &ours, NULL);
  }
}
#endif
