// The vector primitives for AVX-512 with VNNI.
#include "kernel.h"

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>
#include <math.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512vnni"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx512f,avx512vnni,fma")
#endif

typedef __m512 Floats;
typedef __m512i Ints;
enum { ROUNDS = 4, LANES = 1 << ROUNDS };
// A product's tile is so many rows by so many vectors. States are stored with CODE_OFFSET added.
enum { FLOAT_ROWS = 8, FLOAT_VECTORS = 3, INT8_ROWS = 8, INT8_VECTORS = 3 };
enum { CODE_OFFSET = 128, DOTTED = GROUP };

static inline Floats load(const float *from) { return _mm512_loadu_ps(from); }
static inline void store(float *to, Floats values) { _mm512_storeu_ps(to, values); }
static inline Floats all(float value) { return _mm512_set1_ps(value); }
static inline Floats plus(Floats a, Floats b) { return _mm512_add_ps(a, b); }
static inline Floats minus(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
static inline Floats times(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
static inline Floats times_plus(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
static inline Floats divided(Floats a, Floats b) { return _mm512_div_ps(a, b); }
static inline Floats root(Floats a) { return _mm512_sqrt_ps(a); }
static inline Floats greater(Floats a, Floats b) { return _mm512_max_ps(a, b); }
static inline Floats lesser(Floats a, Floats b) { return _mm512_min_ps(a, b); }
static inline Floats magnitude(Floats a) { return _mm512_abs_ps(a); }
static inline Floats nearest(Floats a) { return _mm512_roundscale_ps(a, 0); }
static inline Floats times_two_to(Floats a, Floats power) { return _mm512_scalef_ps(a, power); }
static inline float total(Floats a) { return _mm512_reduce_add_ps(a); }
static inline float greatest(Floats a) { return _mm512_reduce_max_ps(a); }
static inline void fetch(const void *from) { _mm_prefetch(from, _MM_HINT_T0); }

// Interleave the lower halves of two vectors, or their upper halves.
static inline Floats zip_low(Floats a, Floats b) {
    Ints order = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    return _mm512_permutex2var_ps(a, order, b);
}

static inline Floats zip_high(Floats a, Floats b) {
    Ints order = _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    return _mm512_permutex2var_ps(a, order, b);
}

// Look up a vector of four-bit codes, of which a byte's upper one comes first.
static inline Floats levels_of(const uint8_t *codes, const float *levels) {
    __m128i bytes = _mm_loadl_epi64((const __m128i *)codes);
    Ints twice = _mm512_cvtepu8_epi32(_mm_unpacklo_epi8(bytes, bytes));
    return _mm512_permutexvar_ps(_mm512_srlv_epi32(twice, _mm512_set1_epi64(4)), load(levels));
}

static inline Ints load_ints(const void *from) { return _mm512_loadu_si512(from); }
static inline Ints all_ints(int32_t value) { return _mm512_set1_epi32(value); }
static inline Floats as_floats(Ints a) { return _mm512_cvtepi32_ps(a); }

// Round a PANEL of values to bytes. With the factor and the offset, they are from 1 to 255.
static inline void store_codes(uint8_t *to, const float *from, Floats factor) {
    Ints whole = _mm512_cvtps_epi32(times_plus(load(from), factor, all(CODE_OFFSET)));
    _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8(whole));
}

// Add to each lane the dot product of DOTTED states' codes and as many of its own weights' codes.
static inline Ints plus_dots(Ints sums, const uint8_t *codes, const int8_t *weight_codes) {
    Ints states = all_ints(group_at(codes)), weights = load_ints(weight_codes);
#if defined(__GNUC__) && !defined(__clang__)
    // With the intrinsic, GCC copies every sum twice a step.
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(states), "v"(weights));
    return sums;
#else
    return _mm512_dpbusd_epi32(sums, states, weights);
#endif
}

// Round two vectors to 16 bits, and keep both in the bits of one, lane by lane.
static inline Floats as_pairs(Floats low, Floats high) {
    Ints upper = _mm512_slli_epi32(_mm512_cvtps_epi32(high), 16);
    Ints lower = _mm512_and_si512(_mm512_cvtps_epi32(low), all_ints(0xffff));
    return _mm512_castsi512_ps(_mm512_or_si512(lower, upper));
}

// Add to each lane the dot product of its two pairs.
static inline Ints plus_pairs(Ints sums, Floats a, Floats b) {
#if defined(__GNUC__) && !defined(__clang__)
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
#else
    return _mm512_dpwssd_epi32(sums, _mm512_castps_si512(a), _mm512_castps_si512(b));
#endif
}

#include "compact.h"
#include "likeness.h"

const Path AVX512_PATH = {"avx512-vnni", prepare, embed, forward, compare_terms};

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
