// The vector primitives for AVX2. avx512.c says what each does.
#include "kernel.h"

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>
#include <math.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx2,fma")
#endif

typedef __m256 Floats;
typedef __m256i Ints;
enum { ROUNDS = 3, LANES = 1 << ROUNDS };
enum { FLOAT_ROWS = 6, FLOAT_VECTORS = 2, INT8_ROWS = 4, INT8_VECTORS = 2 };
enum { CODE_OFFSET = 128, DOTTED = PANEL };

static inline Floats load(const float *from) { return _mm256_loadu_ps(from); }
static inline void store(float *to, Floats values) { _mm256_storeu_ps(to, values); }
static inline Floats all(float value) { return _mm256_set1_ps(value); }
static inline Floats plus(Floats a, Floats b) { return _mm256_add_ps(a, b); }
static inline Floats minus(Floats a, Floats b) { return _mm256_sub_ps(a, b); }
static inline Floats times(Floats a, Floats b) { return _mm256_mul_ps(a, b); }
static inline Floats times_plus(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
static inline Floats divided(Floats a, Floats b) { return _mm256_div_ps(a, b); }
static inline Floats root(Floats a) { return _mm256_sqrt_ps(a); }
static inline Floats greater(Floats a, Floats b) { return _mm256_max_ps(a, b); }
static inline Floats lesser(Floats a, Floats b) { return _mm256_min_ps(a, b); }
static inline Floats magnitude(Floats a) { return _mm256_andnot_ps(all(-0.0f), a); }
static inline Floats nearest(Floats a) { return _mm256_round_ps(a, _MM_FROUND_NO_EXC); }

static inline Floats times_two_to(Floats a, Floats power) {
    Ints exponent = _mm256_slli_epi32(_mm256_cvtps_epi32(plus(power, all(127))), 23);
    return times(a, _mm256_castsi256_ps(exponent));
}

static inline float total(Floats a) {
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

static inline float greatest(Floats a) {
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

static inline void fetch(const void *from) { _mm_prefetch(from, _MM_HINT_T0); }

static inline Floats zip_low(Floats a, Floats b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}

static inline Floats zip_high(Floats a, Floats b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

static inline Floats levels_of(const uint8_t *codes, const float *levels) {
    int32_t bytes;
    memcpy(&bytes, codes, sizeof bytes);
    Ints shifts = _mm256_setr_epi32(4, 0, 12, 8, 20, 16, 28, 24);
    Ints code = _mm256_srlv_epi32(_mm256_set1_epi32(bytes), shifts);
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(load(levels), code),
                            _mm256_permutevar8x32_ps(load(levels + 8), code),
                            _mm256_castsi256_ps(_mm256_slli_epi32(code, 28)));
}

static inline Ints load_ints(const void *from) { return _mm256_loadu_si256(from); }
static inline Ints all_ints(int32_t value) { return _mm256_set1_epi32(value); }
static inline Floats as_floats(Ints a) { return _mm256_cvtepi32_ps(a); }

static inline void store_codes(uint8_t *to, const float *from, Floats factor) {
    Ints low = _mm256_cvtps_epi32(times_plus(load(from), factor, all(CODE_OFFSET)));
    Ints high = _mm256_cvtps_epi32(times_plus(load(from + LANES), factor, all(CODE_OFFSET)));
    Ints halves = _mm256_packs_epi32(low, high), order = _mm256_setr_epi32(0, 4, 1, 5, 0, 0, 0, 0);
    Ints bytes = _mm256_permutevar8x32_epi32(_mm256_packus_epi16(halves, halves), order);
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(bytes));
}

static inline Ints pair_dots(const uint8_t *codes, const int8_t *weights, int group) {
    return _mm256_maddubs_epi16(all_ints(group_at(codes + group * GROUP)),
                                load_ints(weights + group * GROUP * PANEL));
}

// Widening takes as long as multiplying, so four groups are first added up in 16 bits. loading.c
// scales the weights so that those sums cannot overflow.
static inline Ints plus_dots(Ints sums, const uint8_t *codes, const int8_t *weights) {
    Ints first = _mm256_add_epi16(pair_dots(codes, weights, 0), pair_dots(codes, weights, 1));
    Ints second = _mm256_add_epi16(pair_dots(codes, weights, 2), pair_dots(codes, weights, 3));
    Ints wide = _mm256_madd_epi16(_mm256_add_epi16(first, second), _mm256_set1_epi16(1));
    return _mm256_add_epi32(sums, wide);
}

static inline Floats as_pairs(Floats low, Floats high) {
    Ints upper = _mm256_slli_epi32(_mm256_cvtps_epi32(high), 16);
    return _mm256_castsi256_ps(_mm256_blend_epi16(_mm256_cvtps_epi32(low), upper, 0xaa));
}

static inline Ints plus_pairs(Ints sums, Floats a, Floats b) {
    return _mm256_add_epi32(sums,
                            _mm256_madd_epi16(_mm256_castps_si256(a), _mm256_castps_si256(b)));
}

#include "compact.h"
#include "likeness.h"

const Path AVX2_PATH = {"avx2", prepare, embed, forward, compare_terms};

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
