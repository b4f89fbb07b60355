// Calls into the OpenCL library through pointers that are looked up at run time.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include "calls.h"
#include "native.h"

#ifdef _WIN32
#include <windows.h>
#define RTLD_DEFAULT NULL
#define dlopen(name, flags) ((void *)LoadLibraryA(name))
#define dlsym(library, name) ((void *)GetProcAddress(library, name))
#define dlerror() "the library could not be loaded"
#else
#include <dlfcn.h>
#endif

enum { MISSING = -9001 };

#define NUMBER(how, name, result, types, args) FN_##name,
enum { OPENCL_FUNCTIONS(NUMBER) };

#define DECLARE(how, name, result, types, args) static result(*name) types;
OPENCL_FUNCTIONS(DECLARE)

static void *library;

// clrepl_open loads a loader, or with NULL takes the one that the process has. It returns why it could not.
const char *clrepl_open(const char *name) {
  library = name ? dlopen(name, RTLD_NOW | RTLD_LOCAL) : RTLD_DEFAULT;
  return name && !library ? dlerror() : NULL;
}

typedef int32_t suggest_function(void *, void *, uint32_t, void *, void *, void *);
static suggest_function *core_suggest;
static void *(*extension_function)(void *, const char *);

// suggest_local_size prefers the function of the extension, which needs neither a loader nor a driver of OpenCL 3.1.
static int32_t suggest_local_size(void *queue, void *kernel, uint32_t dims, void *offset, void *global, void *local) {
  enum { QUEUE_DEVICE = 0x1091, DEVICE_PLATFORM = 0x1031 };
  void *device = NULL, *platform = NULL;
  int32_t status = clGetCommandQueueInfo(queue, QUEUE_DEVICE, sizeof device, &device, NULL);
  if (!status) status = clGetDeviceInfo(device, DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  if (status) return status;
  suggest_function *suggest = NULL;
  if (extension_function) suggest = extension_function(platform, "clGetKernelSuggestedLocalWorkSizeKHR");
  if (!suggest) suggest = core_suggest;
  return suggest ? suggest(queue, kernel, dims, offset, global, local) : MISSING;
}

int clrepl_bind(void) {
#define BIND(how, name, result, types, args) name = dlsym(library, #name);
  OPENCL_FUNCTIONS(BIND)
  extension_function = dlsym(library, "clGetExtensionFunctionAddressForPlatform");
  core_suggest = clGetKernelSuggestedLocalWorkSize;
  clGetKernelSuggestedLocalWorkSize = suggest_local_size;
  return clGetPlatformIDs != NULL;
}

// The library stays loaded: drivers do not survive being unloaded.
const char *clrepl_try_library(const char *name) { return dlopen(name, RTLD_LAZY | RTLD_LOCAL) ? NULL : dlerror(); }

#define P(i) ((void *)(uintptr_t)a[i])
#define STATUS(call) r.status = call
#define POINTER(call) r.value = (uintptr_t)call
#define NOTHING(call) call

_Thread_local volatile int clrepl_in_driver;

struct result clrepl_call(int fn, const uint64_t *a) {
  struct result r = {0, 0};
  clrepl_in_driver = 1;
  switch (fn) {
#define CASE(how, name, result, types, args) \
  case FN_##name: if (name) how(name args); else r.status = MISSING; break;
    OPENCL_FUNCTIONS(CASE)
  }
  clrepl_in_driver = 0;
  return r;
}

enum { BY_VALUE, LOCAL, SVM };

static struct result launch(const struct launch *l, const uint64_t *a) {
  struct result r = {0, 0};
  void *kernel = (void *)(uintptr_t)l->kernel, *event = NULL;
  for (uint64_t i = 0; i < l->releases; i++)
    if (a[i]) clReleaseEvent(P(i));
  a += l->releases;
  void *waits = l->waits ? (void *)a : NULL;
  a += l->waits;
  for (uint64_t i = 0; i < l->args; i++) {
    uint64_t index = a[0], form = a[1], size = a[2];
    a += 3;
    if (form == SVM) r.status = clSetKernelArgSVMPointer(kernel, index, P(0));
    else r.status = clSetKernelArg(kernel, index, size, form == LOCAL ? NULL : (void *)a);
    if (r.status) return r.value = index + 1, r;
    if (form != LOCAL) a += (size + 7) / 8;
  }
  if (!l->queue) return r;
  void *offset = l->offset[0] | l->offset[1] | l->offset[2] ? (void *)l->offset : NULL;
  r.status = clEnqueueNDRangeKernel((void *)(uintptr_t)l->queue, kernel, l->dims, offset, (void *)l->global,
                                    l->local[0] ? (void *)l->local : NULL, l->waits, waits, l->want_event ? &event : NULL);
  if (!r.status) r.value = (uintptr_t)event;
  return r;
}

struct result clrepl_launch(const struct launch *l, const uint64_t *a) {
  clrepl_in_driver = 1;
  struct result r = launch(l, a);
  clrepl_in_driver = 0;
  return r;
}

// With a gate_context, the first launch waits for a user event that is set when the last has been queued.
struct result clrepl_repeat(const struct launch *launches, size_t count, size_t times, uint64_t gate_context) {
  struct result r = {0, 0};
  clrepl_in_driver = 1;
  void *gate = gate_context ? clCreateUserEvent((void *)(uintptr_t)gate_context, NULL) : NULL;
  const uint64_t tail = (uintptr_t)gate;
  struct launch first = launches[0];
  first.waits = gate != NULL;
  for (size_t i = 0; i < count * times && !r.status; i++) r = launch(i ? &launches[i % count] : &first, &tail);
  if (gate) {
    enum { COMPLETE = 0 };
    int32_t status = clSetUserEventStatus(gate, COMPLETE);
    if (!r.status) r.status = status;
    clReleaseEvent(gate);
  }
  clrepl_in_driver = 0;
  return r;
}

// Callbacks only leave a notice, so no Go code ever runs on a driver's thread.
static pthread_mutex_t notices_lock = PTHREAD_MUTEX_INITIALIZER;
static struct notice *notices;

static void on_error(const char *text, const void *data, size_t size, void *token) {
  if (!text) text = "";
  struct notice *n = malloc(sizeof *n + strlen(text) + 1);
  if (!n) return;
  n->token = (uintptr_t)token;
  strcpy(n->text, text);
  pthread_mutex_lock(&notices_lock);
  n->next = notices;
  notices = n;
  pthread_mutex_unlock(&notices_lock);
}

static void on_destruct(void *object, void *token) { on_error("", NULL, 0, token); }

uint64_t clrepl_on_error(void) { return (uintptr_t)on_error; }
uint64_t clrepl_on_destruct(void) { return (uintptr_t)on_destruct; }

// clrepl_take_notices removes one owner's notices and returns them oldest first.
struct notice *clrepl_take_notices(uint32_t owner) {
  struct notice *taken = NULL;
  pthread_mutex_lock(&notices_lock);
  for (struct notice **link = &notices, *n; (n = *link);) {
    if (n->token >> 32 == owner) *link = n->next, n->next = taken, taken = n;
    else link = &n->next;
  }
  pthread_mutex_unlock(&notices_lock);
  return taken;
}
