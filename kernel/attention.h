// Self-attention that fades with distance, as in networks/layers.py. Its products are in int16.
#pragma once

#include "layers.h"

static const float ACROSS = 8;

// Tokens on one side are as far apart as their places, and those on different sides are ACROSS.
typedef struct {
    const float *places, *sides;  // A side is 0 for the `leading` tokens and 1 for the rest.
    int leading;
} Positions;

// Turn (keys, queries) logits into pairs of weights, as powers of 2 that fade with distance. The
// queries begin at token `first`. Each has a lane of its own, whose weights are left to be
// multiplied by its share.
static void weigh_by_distance(Matrix logits, Positions positions, int first, float scale,
                              float slope, float *shares) {
    Floats largest = all(log2f(room_for(logits.rows)));
    for (int q = 0; q < logits.columns; q += LANES) {
        Floats place = load(positions.places + first + q), most = all(HIDDEN), sum = all(0);
        for (int side = 0, key = 0; side < 2; side++) {
            Floats is_across = magnitude(minus(load(positions.sides + first + q), all(side)));
            Floats fixed = times(is_across, all(-slope * ACROSS));
            Floats fading = times(minus(is_across, all(1)), all(slope));
            for (; key < (side ? logits.rows : positions.leading); key++) {
                float *own = row_of(logits, key) + q;
                Floats distance = magnitude(minus(place, all(positions.places[key])));
                Floats logit =
                    times_plus(load(own), all(scale), times_plus(distance, fading, fixed));
                most = greater(most, logit);
                store(own, logit);
            }
        }
        for (int key = 0; key < logits.rows; key += 2) {
            Floats weights[2];
            EACH (at, 2) {
                Floats logit =
                    key + at < logits.rows ? load(row_of(logits, key + at) + q) : all(HIDDEN);
                weights[at] = two_to(minus(logit, minus(most, largest)));
            }
            sum = plus(sum, plus(weights[0], weights[1]));
            store(row_of(logits, key / 2) + q, as_pairs(weights[0], weights[1]));
        }
        store(shares + q, divided(all(1), sum));
    }
}

// One head, whose `size` columns of the queries, keys, values and result begin at `first`.
// `turned` is the queries and the keys, transposed.
static void attend(Memory *memory, Matrix turned, Matrix projected, Positions positions, int first,
                   int size, float slope, Matrix attended) {
    Mark mark = memory->now;
    int length = projected.rows, width = attended.columns;
    Paired queries = paired_rows(memory, some_rows(turned, first, size));
    Paired keys = paired_rows(memory, some_rows(turned, width + first, size));
    Paired values = paired_rows(memory, some_columns(projected, 2 * width + first, size));
    float scale = queries.unit * keys.unit * LOG2_E / sqrtf((float)size), shares[AT_ONCE];
    for (int start = 0; start < length; start += AT_ONCE) {
        Mark held = memory->now;
        int count = smaller(AT_ONCE, length - start);
        Matrix weights = unset_matrix(memory, length, count),
               found = unset_matrix(memory, count, size);
        multiply_pairs(turned_left(keys.pairs), some_columns(queries.pairs, start, count), weights);
        weigh_by_distance(weights, positions, start, scale, slope * LOG2_E, shares);
        multiply_pairs(turned_left(weights), values.pairs, found);
        for (int row = 0; row < count; row++)
            copy_scaled(row_of(attended, start + row) + first, row_of(found, row), size,
                        shares[row] * values.unit);
        release_since(memory, held);
    }
    release_since(memory, mark);
}

// states += attention(norm(states))
static void add_attention(Memory *memory, const Block *block, int heads, Positions positions,
                          Matrix states) {
    Mark mark = memory->now;
    int width = states.columns, size = width / heads;
    Matrix normed = layer_norm(memory, block->attention_norm, states);
    // A head's values may end within a vector, so the last row needs one after it.
    Matrix projected = unset_matrix(memory, states.rows + 1, 3 * width);
    projected.rows--;
    memset(row_of(projected, states.rows), 0, sizeof(float) * PANEL);
    apply_linear(memory, &block->queries_keys_values, normed, projected, SET);
    Matrix turned = transposed(memory, some_columns(projected, 0, 2 * width));
    Matrix attended = normed;  // Its values are no longer needed.
    for (int head = 0; head < heads; head++) {
        float slope = exp2f(head ? -2 - 4.0f * head / (heads - 1) : -2);
        attend(memory, turned, projected, positions, head * size, size, slope, attended);
    }
    apply_linear(memory, &block->attended, attended, states, ADD);
    release_since(memory, mark);
}
