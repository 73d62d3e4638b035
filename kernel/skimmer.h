// As networks/skimmer.py: choose the sentences that are worth reading closely.
#pragma once

#include "layers.h"

enum { LEAST_TOKENS = 40 };

typedef struct {
    int *starts;  // Each sentence's first token, and then the count of tokens.
    int count;
} Sentences;

static Sentences find_sentences(Memory *memory, Words words, int held) {
    Sentences found = {allocate(memory, sizeof(int) * (words.count + 1)), 0};
    for (int at = 0; at < words.count; at++)
        if (!at || (starts_sentence(&words.at[at]) && !(words.at[at].marks & held)))
            found.starts[found.count++] = at;
    found.starts[found.count] = words.count;
    return found;
}

// How much of the question's attention lands in each sentence, under several weightings.
static Matrix coverage(Memory *memory, const Skimmer *skimmer, Sentences sentences, Matrix question,
                       Matrix over_context) {
    Matrix importance = transposed(memory, linear(memory, &skimmer->importance, question, SET));
    softmax(importance, NULL);
    Matrix landed = new_matrix(memory, sentences.count, question.rows);
    for (int s = 0; s < sentences.count; s++)
        for (int q = 0; q < question.rows; q++) {
            float sum = 1e-4f;
            for (int c = sentences.starts[s]; c < sentences.starts[s + 1]; c++)
                sum += row_of(over_context, q)[c];
            row_of(landed, s)[q] = 4 * sqrtf(sum);
        }
    return product(memory, landed, transposed(memory, importance));
}

// Give each sentence the probability that the answer starts in it.
static float *judge_sentences(Memory *memory, const Skimmer *skimmer, Sentences sentences,
                              Matrix question, Matrix context, Matrix over_context) {
    Matrix tokens = linear(memory, &skimmer->from_tokens, context, RELU);
    Matrix covered = coverage(memory, skimmer, sentences, question, over_context);
    Matrix described = zeros(memory, sentences.count, 2 * DESCRIBED);
    for (int s = 0; s < sentences.count; s++) {
        int start = sentences.starts[s], end = sentences.starts[s + 1];
        float *own = row_of(described, s);
        for (int at = 0; at < POOLED; at += LANES) {
            Floats sum = all(0);
            for (int c = start; c < end; c++) sum = plus(sum, load(row_of(tokens, c) + at));
            store(own + at, times(sum, all(1.0f / 32)));
            store(own + POOLED + at, times(sum, all(1.0f / (end - start + 1))));
        }
        copy_floats(own + 2 * POOLED, row_of(covered, s), COVERAGES);
        if (s) copy_floats(own + DESCRIBED, row_of(described, s - 1), DESCRIBED);
    }
    Matrix hidden = linear(memory, &skimmer->judge_hidden, described, RELU);
    Matrix chances = transposed(memory, linear(memory, &skimmer->judge, hidden, SET));
    softmax(chances, NULL);
    return chances.values;
}

static bool is_worth_reading(Sentences sentences, const float *chances, int sentence, float skim) {
    float likelier = 0;
    int tokens = 0;
    for (int s = 0; s < sentences.count; s++)
        if (chances[s] > chances[sentence]) {
            likelier += chances[s];
            tokens += sentences.starts[s + 1] - sentences.starts[s];
        }
    return likelier < 1 - skim || tokens < LEAST_TOKENS;
}

// Write the tokens to read into `kept`, and count them. There is at least one.
static int worth_reading(Memory *memory, const Network *network, Words words, Matrix question,
                         Matrix context, Matrix over_context, int *kept) {
    Settings settings = network->settings;
    int always = settings.sees_layout ? IN_HEADING | IN_TITLE : 0, count = 0;
    Sentences sentences = find_sentences(memory, words, settings.sees_layout ? HELD : 0);
    const float *chances = NULL;
    if (settings.skim > 0)
        chances =
            judge_sentences(memory, &network->skimmer, sentences, question, context, over_context);
    for (int s = 0; s < sentences.count; s++) {
        bool is_read = !chances || is_worth_reading(sentences, chances, s, settings.skim);
        for (int c = sentences.starts[s]; c < sentences.starts[s + 1]; c++)
            if (is_read || words.at[c].marks & always) kept[count++] = c;
    }
    return count;
}
