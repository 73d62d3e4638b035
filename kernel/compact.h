// As networks/compact.py, for one window without padding.
#pragma once

#include "attention.h"
#include "inputs.h"
#include "skimmer.h"

static const float SENTENCE_GAP = 6, SKIPPED = -20;

typedef struct {
    Matrix question, context;
    Matrix over_context;  // (question, context)
} Attended;

static void prepare(Memory *memory, Network *network) {
    int count = smaller(COMMON_WORDS, network->table.rows), rows[AT_ONCE];
    network->common_words = new_matrix(memory, count, network->settings.width);
    for (int first = 0; first < count; first += AT_ONCE) {
        Mark mark = memory->now;
        Matrix to = rows_from(network->common_words, first);
        for (int at = 0; at < to.rows; at++) rows[at] = first + at;
        Matrix vectors = look_up_vectors(memory, &network->table, rows, to.rows);
        apply_linear(memory, &network->from_vectors, vectors, to, SET);
        release_since(memory, mark);
    }
}

static Embedded embed(Memory *memory, const Network *network, const SideWeights *side,
                      Words words) {
    Distinct distinct = distinct_rows(memory, words);
    Matrix vectors = look_up_vectors(memory, &network->table, distinct.rows, distinct.count);
    float *lengths = allocate(memory, sizeof(float) * vectors.rows);
    for (int at = 0; at < vectors.rows; at++)
        lengths[at] = sqrtf(dot(row_of(vectors, at), row_of(vectors, at), vectors.columns));
    Matrix states = new_matrix(memory, words.count, network->settings.width);
    Mark mark = memory->now;
    Matrix rare = linear(memory, &network->from_vectors, some_rows(vectors, 0, distinct.rare), SET);
    for (int token = 0; token < states.rows; token++) {
        int place = distinct.places[token];
        const float *word = place < rare.rows ? row_of(rare, place)
                                              : row_of(network->common_words, distinct.rows[place]);
        copy_floats(row_of(states, token), word, states.stride);
    }
    apply_linear(memory, &side->from_own, own_features(memory, network, words), states, ADD);
    release_since(memory, mark);
    return (Embedded){words, vectors, lengths, distinct.places, states};
}

static Matrix encode(Memory *memory, const Network *network, const SideWeights *own, Side side,
                     Matrix embedded) {
    Matrix states = new_matrix(memory, embedded.rows, embedded.columns);
    copy_floats(states.values, embedded.values, states.rows * states.stride);
    apply_linear(memory, &own->from_matches, side.features, states, ADD);
    for (int at = 0; at < ENCODER_CONVS; at++)
        add_conv(memory, network->encoder_norms[at], &network->encoder_convs[at], states);
    return layer_norm(memory, network->encoder_norms[ENCODER_CONVS], states);
}

// Give (context, question): the trilinear similarity, and the words' own likeness.
static Matrix similarity_of(Memory *memory, const Network *network, const Inputs *inputs,
                            Matrix question, Matrix context) {
    Matrix weighted = new_matrix(memory, question.rows, question.columns);
    float *alone = zeros(memory, 1, question.rows).values;
    for (int q = 0; q < question.rows; q++) {
        const float *own = row_of(question, q);
        alone[q] = dot(own, network->question_weight, question.columns);
        for (int at = 0; at < question.stride; at += LANES)
            store(row_of(weighted, q) + at,
                  times_plus(load(own + at), load(network->product_weight + at),
                             load(network->context_weight + at)));
    }
    Matrix similarity = new_matrix(memory, context.rows, question.rows);
    Floats stem_weight = all(network->stem_weight), cosine_weight = all(network->cosine_weight);
    for (int at = 0; at < similarity.rows * similarity.stride; at += LANES)
        store(similarity.values + at,
              times_plus(stem_weight, load(inputs->same_stem.values + at),
                         times(cosine_weight, load(inputs->cosine.values + at))));
    multiply(as_left(context), transposed(memory, weighted), (Output){similarity, alone, ADD});
    return similarity;
}

static void multiply_floats(float *to, const float *one, const float *other, int count) {
    int at = 0;
    for (; at + LANES <= count; at += LANES)
        store(to + at, times(load(one + at), load(other + at)));
    for (; at < count; at++) to[at] = one[at] * other[at];
}

// states += fuse([states, found, states * found]), with states * echoed too where there is one.
static void add_fused(Memory *memory, const Linear *fuse, Matrix states, Matrix found,
                      const Matrix *echoed) {
    Mark mark = memory->now;
    int width = states.columns;
    for (int first = 0; first < states.rows; first += AT_ONCE) {
        Matrix parts = new_matrix(memory, rows_from(states, first).rows, fuse->inputs);
        for (int row = first; row < first + parts.rows; row++) {
            float *own = row_of(states, row), *joined = row_of(parts, row - first);
            copy_floats(joined, own, width);
            copy_floats(joined + width, row_of(found, row), width);
            multiply_floats(joined + 2 * width, own, row_of(found, row), width);
            if (echoed) multiply_floats(joined + 3 * width, own, row_of(*echoed, row), width);
        }
        apply_linear(memory, fuse, parts, rows_from(states, first), ADD);
        release_since(memory, mark);
    }
}

static Attended attend_across(Memory *memory, const Network *network, Embedded asking,
                              Embedded read) {
    Inputs inputs = inputs_of(memory, network, asking, read);
    Matrix question = encode(memory, network, &network->question, inputs.question, asking.states);
    Matrix context = encode(memory, network, &network->context, inputs.context, read.states);
    Matrix over_question = similarity_of(memory, network, &inputs, question, context);
    Matrix over_context = transposed(memory, over_question);
    softmax(over_question, NULL);
    softmax(over_context, NULL);
    Mark mark = memory->now;
    Matrix found = product(memory, over_context, context);
    Matrix asked = product(memory, over_question, question);
    Matrix echoed = product(memory, over_question, found);
    add_fused(memory, &network->question.fuse, question, found, NULL);
    add_fused(memory, &network->context.fuse, context, asked, &echoed);
    release_since(memory, mark);
    return (Attended){question, context, over_context};
}

// Of the `leading` tokens and then the kept ones.
static Positions positions_of(Memory *memory, int leading, Words context, const int *kept,
                              int count) {
    Matrix both = zeros(memory, 2, leading + count);
    float *places = row_of(both, 0), *sides = row_of(both, 1);
    for (int at = 0; at < leading; at++) places[at] = (float)at;
    for (int at = leading; at < both.columns; at++) {
        const Word *word = &context.at[kept[at - leading]];
        places[at] = places[at - 1] + 1 + SENTENCE_GAP * starts_sentence(word);
        sides[at] = 1;
    }
    return (Positions){places, sides, leading};
}

static Matrix joined(Memory *memory, const Network *network, Attended sides, const int *kept,
                     int count) {
    int asked = sides.question.rows, width = sides.question.columns;
    Matrix states = new_matrix(memory, asked + 1 + count, width);
    copy_floats(states.values, sides.question.values, asked * states.stride);
    copy_floats(row_of(states, asked), network->separator, width);
    for (int at = 0; at < count; at++)
        copy_floats(row_of(states, asked + 1 + at), row_of(sides.context, kept[at]), width);
    return states;
}

// `pointed` is the states at the expected start and at the expected end.
static float judge_no_answer(Memory *memory, const Network *network, Matrix states, int asked,
                             Matrix pointed) {
    int width = states.columns;
    Matrix summary = zeros(memory, 1, 5 * width);
    float *most = summary.values + 3 * width, *mean = summary.values + 4 * width;
    copy_floats(summary.values, row_of(pointed, 0), width);
    copy_floats(summary.values + width, row_of(pointed, 1), width);
    copy_floats(summary.values + 2 * width, row_of(states, asked), width);
    copy_floats(most, row_of(states, 0), width);
    for (int q = 0; q < asked; q++)
        for (int at = 0; at < width; at++) {
            float value = row_of(states, q)[at];
            most[at] = value > most[at] ? value : most[at];
            mean[at] += value / asked;
        }
    Matrix hidden = linear(memory, &network->no_answer_hidden, summary, RELU);
    return linear(memory, &network->no_answer, hidden, SET).values[0];
}

// Write the kept tokens' log-probabilities into `edges`, and give their probabilities.
static Matrix choose_edges(Memory *memory, const Network *network, Matrix read, const int *kept,
                           int length, float *edges) {
    Matrix logits = linear(memory, &network->pointers, read, SET);
    Matrix chances = transposed(memory, logits);
    float log_totals[2];
    softmax(chances, log_totals);
    for (int at = 0; at < 2 * length; at++) edges[at] = SKIPPED;
    for (int edge = 0; edge < 2; edge++)
        for (int at = 0; at < read.rows; at++)
            edges[edge * length + kept[at]] = row_of(logits, at)[edge] - log_totals[edge];
    return chances;
}

static float forward(Memory *memory, const Network *network, Embedded asking, Embedded window,
                     float *edges) {
    Words question = asking.words, context = window.words;
    Attended sides = attend_across(memory, network, asking, window);
    int *kept = allocate(memory, sizeof(int) * context.count);
    int count = worth_reading(memory, network, context, sides.question, sides.context,
                              sides.over_context, kept);

    Matrix states = joined(memory, network, sides, kept, count);
    Positions positions = positions_of(memory, question.count + 1, context, kept, count);
    for (int at = 0; at < network->settings.blocks; at++) {
        const Block *block = &network->blocks[at];
        add_conv(memory, block->conv_norm, &block->conv, states);
        add_attention(memory, block, network->settings.heads, positions, states);
        add_feed_forward(memory, block, states);
    }
    states = layer_norm(memory, network->final_norm, states);

    Matrix read = some_rows(states, question.count + 1, count);
    Matrix chances = choose_edges(memory, network, read, kept, context.count, edges);
    return judge_no_answer(memory, network, states, question.count, product(memory, chances, read));
}
