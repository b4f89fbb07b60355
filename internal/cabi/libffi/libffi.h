#include <stddef.h>
#include <stdint.h>

// This is libffi's ffi_type, whose layout is part of its binary interface.
struct clrepl_type {
  size_t size;
  unsigned short alignment, code;
  struct clrepl_type **fields; // ends with a null pointer
};

// The entry points of libffi.
struct clrepl_libffi {
  uintptr_t prep_cif, prep_cif_var, call;
};

struct clrepl_outcome {
  int status; // of libffi; the function was called only if this is 0
  int error_number;
};

// Each of these two gives 0 if it fails, and clrepl_ffi_problem then says why on the same thread.
uintptr_t clrepl_ffi_open(const char *name, int global);
uintptr_t clrepl_ffi_symbol(uintptr_t library, const char *name);
const char *clrepl_ffi_problem(void);

// fixed is negative unless the function is variadic. arguments has the address of each argument's value.
struct clrepl_outcome clrepl_ffi_call(struct clrepl_libffi libffi, uintptr_t function, struct clrepl_type *result_type,
                                      struct clrepl_type **types, int count, int fixed, void *result,
                                      uintptr_t *arguments);

static inline void *clrepl_ffi_pointer(uintptr_t address) { return (void *)address; }
