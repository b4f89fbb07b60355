#include <stddef.h>
#include <stdint.h>

struct result { uint64_t value; int32_t status; };

struct launch {
  uint64_t queue, kernel, dims;
  size_t offset[3], global[3], local[3];
  uint64_t releases, waits, args, want_event;
};

struct notice { struct notice *next; uint64_t token; char text[]; };

const char *clrepl_open(const char *name);
int clrepl_bind(void);
const char *clrepl_try_library(const char *name);
struct result clrepl_call(int fn, const uint64_t *a);
struct result clrepl_launch(const struct launch *l, const uint64_t *tail);
struct result clrepl_repeat(const struct launch *launches, size_t count, size_t times, uint64_t gate_context);
uint64_t clrepl_on_error(void);
uint64_t clrepl_on_destruct(void);
struct notice *clrepl_take_notices(uint32_t owner);

// Set while this thread is in a call of the driver's, so that a fault is known to be the driver's.
extern _Thread_local volatile int clrepl_in_driver;

struct result clrepl_guarded_call(int fn, const uint64_t *a);
void clrepl_hint_on_fault(const char *in_kernel, const char *in_build);
void clrepl_die_quietly(void);
