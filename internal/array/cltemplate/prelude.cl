// What every template may use. GROUP is the number of work-items in a work-group.

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

