#include "libffi.h"

#include <errno.h>
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>

// The C library stands for the process, whose own module exports nothing.
uintptr_t clrepl_ffi_open(const char *name, int global) { return (uintptr_t)LoadLibraryA(*name ? name : "msvcrt.dll"); }
uintptr_t clrepl_ffi_symbol(uintptr_t library, const char *name) {
  return (uintptr_t)GetProcAddress((HMODULE)library, name);
}
const char *clrepl_ffi_problem(void) { return "Windows does not find it"; }
#else
#include <dlfcn.h>

uintptr_t clrepl_ffi_open(const char *name, int global) {
  return (uintptr_t)dlopen(*name ? name : NULL, RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
}
uintptr_t clrepl_ffi_symbol(uintptr_t library, const char *name) { return (uintptr_t)dlsym((void *)library, name); }
const char *clrepl_ffi_problem(void) { return dlerror(); }
#endif

// This is libffi's FFI_DEFAULT_ABI: FFI_UNIX64 or FFI_GNUW64 on x86-64, and FFI_SYSV on 64-bit ARM.
#if defined(__x86_64__)
enum { default_abi = 2 };
#elif defined(__aarch64__) && !defined(_WIN32)
enum { default_abi = 1 };
#else
enum { default_abi = 0 }; // libffi refuses this one.
#endif

typedef int prep_cif(void *, int, unsigned, struct clrepl_type *, struct clrepl_type **);
typedef int prep_cif_var(void *, int, unsigned, unsigned, struct clrepl_type *, struct clrepl_type **);
typedef void call(void *, uintptr_t, void *, uintptr_t *);

struct clrepl_outcome clrepl_ffi_call(struct clrepl_libffi libffi, uintptr_t function, struct clrepl_type *result_type,
                                      struct clrepl_type **types, int count, int fixed, void *result,
                                      uintptr_t *arguments) {
  uint64_t cif[32] = {0}; // An ffi_cif takes 32 to 40 bytes.
  struct clrepl_outcome outcome = {0};
  if (fixed < 0) {
    outcome.status = ((prep_cif *)libffi.prep_cif)(cif, default_abi, count, result_type, types);
  } else {
    outcome.status = ((prep_cif_var *)libffi.prep_cif_var)(cif, default_abi, fixed, count, result_type, types);
  }
  if (outcome.status == 0) {
    errno = 0;
    ((call *)libffi.call)(cif, function, result, arguments);
    outcome.error_number = errno;
    fflush(stdout); // What the function printed must come before what the script prints next.
  }
  return outcome;
}
