// The vector primitives for NEON with dot products. avx512.c says what each does.
#include "kernel.h"

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#include <math.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("dotprod"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("arch=armv8.2-a+dotprod")
#endif

typedef float32x4_t Floats;
typedef int32x4_t Ints;
enum { ROUNDS = 2, LANES = 1 << ROUNDS };
// Its dot products take signed states, so these need no offset.
enum { CODE_OFFSET = 0, DOTTED = GROUP };
enum { FLOAT_ROWS = 8, FLOAT_VECTORS = 2, INT8_ROWS = 8, INT8_VECTORS = 2 };

static inline Floats load(const float *from) { return vld1q_f32(from); }
static inline void store(float *to, Floats values) { vst1q_f32(to, values); }
static inline Floats all(float value) { return vdupq_n_f32(value); }
static inline Floats plus(Floats a, Floats b) { return vaddq_f32(a, b); }
static inline Floats minus(Floats a, Floats b) { return vsubq_f32(a, b); }
static inline Floats times(Floats a, Floats b) { return vmulq_f32(a, b); }
static inline Floats times_plus(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
static inline Floats divided(Floats a, Floats b) { return vdivq_f32(a, b); }
static inline Floats root(Floats a) { return vsqrtq_f32(a); }
static inline Floats zip_low(Floats a, Floats b) { return vzip1q_f32(a, b); }
static inline Floats zip_high(Floats a, Floats b) { return vzip2q_f32(a, b); }
static inline Floats greater(Floats a, Floats b) { return vmaxq_f32(a, b); }
static inline Floats lesser(Floats a, Floats b) { return vminq_f32(a, b); }
static inline Floats magnitude(Floats a) { return vabsq_f32(a); }
static inline Floats nearest(Floats a) { return vrndnq_f32(a); }
static inline float total(Floats a) { return vaddvq_f32(a); }
static inline float greatest(Floats a) { return vmaxvq_f32(a); }

static inline Floats times_two_to(Floats a, Floats power) {
    return times(a, vreinterpretq_f32_s32(vshlq_n_s32(vcvtnq_s32_f32(plus(power, all(127))), 23)));
}

static inline void fetch(const void *from) {
#ifdef __GNUC__
    __builtin_prefetch(from);
#endif
}

static inline Floats levels_of(const uint8_t *codes, const float *levels) {
    float found[] = {levels[codes[0] >> 4], levels[codes[0] & 15], levels[codes[1] >> 4],
                     levels[codes[1] & 15]};
    return load(found);
}

static inline Ints load_ints(const void *from) { return vreinterpretq_s32_s8(vld1q_s8(from)); }
static inline Ints all_ints(int32_t value) { return vdupq_n_s32(value); }
static inline Floats as_floats(Ints a) { return vcvtq_f32_s32(a); }

static inline int8x8_t eight_codes(const float *from, Floats factor) {
    int16x4_t low = vmovn_s32(vcvtnq_s32_f32(times(load(from), factor)));
    return vmovn_s16(vmovn_high_s32(low, vcvtnq_s32_f32(times(load(from + LANES), factor))));
}

static inline void store_codes(uint8_t *to, const float *from, Floats factor) {
    vst1q_s8((int8_t *)to, vcombine_s8(eight_codes(from, factor), eight_codes(from + 8, factor)));
}

static inline Ints plus_dots(Ints sums, const uint8_t *codes, const int8_t *weights) {
    return vdotq_s32(sums, vreinterpretq_s8_s32(all_ints(group_at(codes))), vld1q_s8(weights));
}

static inline Floats as_pairs(Floats low, Floats high) {
    return vreinterpretq_f32_s32(vsliq_n_s32(vcvtnq_s32_f32(low), vcvtnq_s32_f32(high), 16));
}

static inline Ints plus_pairs(Ints sums, Floats a, Floats b) {
    Ints one = vreinterpretq_s32_f32(a), other = vreinterpretq_s32_f32(b);
    sums = vmlal_s16(sums, vmovn_s32(one), vmovn_s32(other));
    return vmlal_s16(sums, vshrn_n_s32(one, 16), vshrn_n_s32(other, 16));
}

#include "compact.h"
#include "likeness.h"

const Path NEON_PATH = {"neon", prepare, embed, forward, compare_terms};

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
