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
// A product's tile is so many rows by two vectors. States are stored with CODE_OFFSET added.
enum { LANES = 16, FLOAT_ROWS = 8, INT8_ROWS = 8, CODE_OFFSET = 128 };

static inline Floats load(const float *from) { return _mm512_loadu_ps(from); }
static inline void store(float *to, Floats values) { _mm512_storeu_ps(to, values); }
static inline Floats all(float value) { return _mm512_set1_ps(value); }
static inline Floats plus(Floats a, Floats b) { return _mm512_add_ps(a, b); }
static inline Floats minus(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
static inline Floats times(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
static inline Floats times_plus(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
static inline Floats greater(Floats a, Floats b) { return _mm512_max_ps(a, b); }
static inline Floats lesser(Floats a, Floats b) { return _mm512_min_ps(a, b); }
static inline Floats magnitude(Floats a) { return _mm512_abs_ps(a); }
static inline Floats nearest(Floats a) { return _mm512_roundscale_ps(a, 0); }
static inline Floats times_two_to(Floats a, Floats power) { return _mm512_scalef_ps(a, power); }
static inline float total(Floats a) { return _mm512_reduce_add_ps(a); }
static inline float greatest(Floats a) { return _mm512_reduce_max_ps(a); }

static inline Ints load_ints(const void *from) { return _mm512_loadu_si512(from); }
static inline Ints all_ints(int32_t value) { return _mm512_set1_epi32(value); }
static inline Floats as_floats(Ints a) { return _mm512_cvtepi32_ps(a); }

// Round each value, which is from 1 to 255, to a byte.
static inline void store_codes(uint8_t *to, Floats values) {
    _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(values)));
}

// Add to each lane the dot product of its four states' codes and its four weights' codes.
static inline Ints plus_dots(Ints sums, Ints states, Ints weights) {
#if defined(__GNUC__) && !defined(__clang__)
    // With the intrinsic, GCC copies every sum twice a step.
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(states), "v"(weights));
    return sums;
#else
    return _mm512_dpbusd_epi32(sums, states, weights);
#endif
}

#include "compact.h"

const Path AVX512_PATH = {"avx512-vnni", prepare, embed, forward};

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
