// What every template may use. GROUP is the number of work-items in a work-group.

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

// FETCH_AHEAD asks a CPU's cache for the line so many bytes after p, which need not exist. PoCL 3's prefetch does
// nothing, so this is Clang's, where that compiles straight for the processor.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH_AHEAD(p, bytes) __builtin_prefetch((const void *)((size_t)(p) + (bytes)))
#else
#define FETCH_AHEAD(p, bytes) (void)0
#endif
#define CACHE_LINE 64

