// Which instruction sets this processor, and its operating system, can run.
#include "kernel.h"

#if defined(__x86_64__) || defined(_M_X64)

#ifdef _MSC_VER
#include <intrin.h>
static void identify(int leaf, int registers[4]) { __cpuidex(registers, leaf, 0); }
static uint64_t saved_state(void) { return _xgetbv(0); }
#else
#include <cpuid.h>
static void identify(int leaf, int registers[4]) {
    __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
}
static uint64_t saved_state(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif

static bool has_all(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

int find_paths(Path paths[MOST_PATHS]) {
    enum { EAX, EBX, ECX };
    enum { FMA = 1 << 12, OSXSAVE = 1 << 27, AVX2 = 1 << 5, AVX512F = 1 << 16, VNNI = 1 << 11 };
    enum { AVX_STATE = 0x06, AVX512_STATE = 0xe6 };
    int highest[4], basic[4], extended[4], count = 0;
    identify(0, highest);
    identify(1, basic);
    if (highest[EAX] < 7 || !has_all(basic[ECX], FMA | OSXSAVE)) return 0;
    identify(7, extended);
    if (extended[EBX] & AVX512F && extended[ECX] & VNNI && has_all(saved_state(), AVX512_STATE))
        paths[count++] = AVX512_PATH;
    if (extended[EBX] & AVX2 && has_all(saved_state(), AVX_STATE)) paths[count++] = AVX2_PATH;
    return count;
}

#elif defined(__aarch64__) || defined(_M_ARM64)

#if defined(__linux__)
#include <sys/auxv.h>
enum { DOT_PRODUCTS = 1 << 20 };  // HWCAP_ASIMDDP
static bool has_dot_products(void) { return getauxval(AT_HWCAP) & DOT_PRODUCTS; }
#elif defined(_WIN32)
#include <windows.h>
static bool has_dot_products(void) {
    return IsProcessorFeaturePresent(PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE);
}
#elif defined(__APPLE__)
static bool has_dot_products(void) { return true; }
#else
static bool has_dot_products(void) { return false; }
#endif

int find_paths(Path paths[MOST_PATHS]) {
    paths[0] = NEON_PATH;
    return has_dot_products();
}

#else

int find_paths(Path paths[MOST_PATHS]) { return 0; }

#endif
