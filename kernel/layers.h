// As networks/layers.py. States are (length, width).
#pragma once

#include "products.h"

static const float HIDDEN = -1e30f, LOG2_E = 1.44269504f;
// Steps take this many tokens at a time, so that what lies between them stays in the nearest cache.
enum { AT_ONCE = 32 };

static Matrix rows_from(Matrix matrix, int first) {
    return some_rows(matrix, first, smaller(AT_ONCE, matrix.rows - first));
}

static void copy_floats(float *to, const float *from, int count) {
    int at = 0;
    for (; at + LANES <= count; at += LANES) store(to + at, load(from + at));
    for (; at < count; at++) to[at] = from[at];
}

static void copy_scaled(float *to, const float *from, int count, float factor) {
    int at = 0;
    for (; at + LANES <= count; at += LANES) store(to + at, times(load(from + at), all(factor)));
    for (; at < count; at++) to[at] = from[at] * factor;
}

// Both have padding up to a whole vector.
static float dot(const float *one, const float *other, int count) {
    Floats sum = all(0);
    for (int at = 0; at < count; at += LANES)
        sum = times_plus(load(one + at), load(other + at), sum);
    return total(sum);
}

// A view for reading only: what lies beyond its columns is not padding.
static Matrix some_columns(Matrix matrix, int first, int count) {
    return (Matrix){matrix.values + first, matrix.rows, count, matrix.stride};
}

// The least result is far above the denormal numbers, which are slow.
static inline Floats two_to(Floats power) {
    power = greater(power, all(-60));
    Floats whole = nearest(power), part = minus(power, whole);
    // This is 2 to the `part`, which is at most a half, to three parts in a million.
    Floats series = times_plus(all(9.58285345e-3f), part, all(5.59064276e-2f));
    series = times_plus(series, part, all(2.40240986e-1f));
    series = times_plus(series, part, all(6.93124193e-1f));
    return times_two_to(times_plus(series, part, all(1)), whole);
}

// In place, along each row. Where `log_totals` is given, it gets what log-softmax subtracts.
static void softmax(Matrix logits, float *log_totals) {
    for (int row = 0; row < logits.rows; row++)
        for (int at = logits.columns; at < logits.stride; at++) row_of(logits, row)[at] = HIDDEN;
    for (int row = 0; row < logits.rows; row++) {
        float *own = row_of(logits, row);
        Floats most = all(HIDDEN), sums = all(0);
        for (int at = 0; at < logits.stride; at += LANES) most = greater(most, load(own + at));
        float peak = greatest(most);
        for (int at = 0; at < logits.stride; at += LANES) {
            Floats weights = two_to(times(minus(load(own + at), all(peak)), all(LOG2_E)));
            sums = plus(sums, weights);
            store(own + at, weights);
        }
        copy_scaled(own, own, logits.stride, 1 / total(sums));
        if (log_totals) log_totals[row] = peak + logf(total(sums));
    }
}

INLINED void norm_rows(Norm norm, Matrix states, Matrix normed, int stride) {
    Floats share = all(1.0f / states.columns);
    for (int first = 0; first < states.rows; first += LANES) {
        int count = smaller(LANES, states.rows - first);
        Floats sums[LANES], squares[LANES];
        for (int row = 0; row < LANES; row++) {
            Floats sum = all(0), square = all(0);
            for (int at = 0; row < count && at < stride; at += LANES) {
                Floats values = load(row_of(states, first + row) + at);
                sum = plus(sum, values);
                square = times_plus(values, values, square);
            }
            sums[row] = sum, squares[row] = square;
        }
        Floats mean = times(each_reduced(sums, plus), share);
        Floats variance = minus(times(each_reduced(squares, plus), share), times(mean, mean));
        float means[LANES], factors[LANES];
        store(means, mean);
        store(factors, divided(all(1), root(plus(magnitude(variance), all(1e-5f)))));
        for (int row = 0; row < count; row++) {
            const float *own = row_of(states, first + row);
            Floats centre = all(means[row]), factor = all(factors[row]);
            for (int at = 0; at < stride; at += LANES)
                store(row_of(normed, first + row) + at,
                      times_plus(times(minus(load(own + at), centre), factor), load(norm.gain + at),
                                 load(norm.bias + at)));
        }
    }
}

static void norm_into(Norm norm, Matrix states, Matrix normed) {
    WITH_STRIDE(norm_rows, states.stride, norm, states, normed);
}

static Matrix layer_norm(Memory *memory, Norm norm, Matrix states) {
    Matrix normed = new_matrix(memory, states.rows, states.columns);
    norm_into(norm, states, normed);
    return normed;
}

// Each row becomes a mix of itself and the `taps - 1` that follow it.
INLINED void mix_rows(Matrix weights, Matrix states, int taps) {
    for (int at = 0; at < states.stride; at += LANES) {
        Floats own[ENCODER_TAPS], held[ENCODER_TAPS];
        EACH (tap, taps) own[tap] = load(row_of(weights, tap) + at);
        EACH (tap, taps - 1) held[tap + 1] = load(row_of(states, tap) + at);
        for (int row = 0; row + taps <= states.rows; row++) {
            EACH (tap, taps - 1) held[tap] = held[tap + 1];
            held[taps - 1] = load(row_of(states, row + taps - 1) + at);
            Floats sum = times(held[0], own[0]);
            EACH (tap, taps - 1) sum = times_plus(held[tap + 1], own[tap + 1], sum);
            store(row_of(states, row) + at, sum);
        }
    }
}

// states += conv(norm(states))
static void add_conv(Memory *memory, Norm norm, const Conv *conv, Matrix states) {
    Mark mark = memory->now;
    int reach = conv->depthwise.rows / 2;
    Matrix padded = new_matrix(memory, states.rows + 2 * reach, states.columns);
    memset(padded.values, 0, sizeof(float) * reach * padded.stride);
    memset(row_of(padded, reach + states.rows), 0, sizeof(float) * reach * padded.stride);
    norm_into(norm, states, some_rows(padded, reach, states.rows));
    if (conv->depthwise.rows == ENCODER_TAPS)
        mix_rows(conv->depthwise, padded, ENCODER_TAPS);
    else
        mix_rows(conv->depthwise, padded, BLOCK_TAPS);
    apply_linear(memory, &conv->pointwise, some_rows(padded, 0, states.rows), states, ADD | RELU);
    release_since(memory, mark);
}

// states += feed_forward(norm(states))
static void add_feed_forward(Memory *memory, const Block *block, Matrix states) {
    Mark mark = memory->now;
    for (int first = 0; first < states.rows; first += AT_ONCE) {
        Matrix normed = layer_norm(memory, block->feed_forward_norm, rows_from(states, first));
        Matrix hidden = linear(memory, &block->widening, normed, RELU);
        apply_linear(memory, &block->narrowing, hidden, rows_from(states, first), ADD);
        release_since(memory, mark);
    }
}
