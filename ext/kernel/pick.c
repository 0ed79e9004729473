#include "kernel/kernel.h"

const Kernel *kernel_available(size_t position) {
    const Kernel *usable[3];
    size_t count = 0;
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vnni") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        usable[count++] = kernel_avx512();
    if (__builtin_cpu_supports("avx2")) usable[count++] = kernel_avx2();
#elif defined(__aarch64__)
    usable[count++] = kernel_neon();
#endif
    usable[count++] = kernel_scalar();
    return position < count ? usable[position] : NULL;
}
