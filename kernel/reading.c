// Take a question and a window through a network, or through several to their mean.
#include <math.h>

#include "kernel.h"

static bool is_in_range(Words words, int table_rows) {
    for (const Word *word = words.at; word < words.at + words.count; word++) {
        if (word->row < 0 || word->row >= table_rows) return false;
        for (int at = 0; at < AFFIXES; at++)
            if (word->affixes[at] < 0 || word->affixes[at] >= AFFIX_BUCKETS) return false;
    }
    return true;
}

static void embed_again(Latest *latest, const Reading *reading, Words words, bool is_question) {
    if (words.count < 1 || words.count > MOST_TOKENS)
        fail(&latest->memory, "a question and a window have from 1 to 4,096 tokens");
    if (words.at == latest->words.at && words.count == latest->words.count) return;
    latest->words.count = 0;
    release_since(&latest->memory, latest->empty);
    latest->each = allocate(&latest->memory, sizeof(Embedded) * reading->count);
    for (int at = 0; at < reading->count; at++) {
        const Member *member = &reading->members[at];
        const Network *network = member->network;
        if (!is_in_range(words, network->table.rows))
            fail(&latest->memory, "a token's row or affix is out of range");
        const SideWeights *side = is_question ? &network->question : &network->context;
        latest->each[at] = member->path.embed(&latest->memory, network, side, words);
    }
    latest->words = words;
}

static float read_member(Reading *reading, int number, float *edges) {
    const Member *member = &reading->members[number];
    Mark mark = reading->work.now;
    float no_answer =
        member->path.forward(&reading->work, member->network, reading->question.each[number],
                             reading->window.each[number], edges);
    release_since(&reading->work, mark);
    bool is_sound = isfinite(no_answer);
    for (int at = 0; at < 2 * reading->window.words.count; at++) is_sound &= edges[at] < INFINITY;
    if (!is_sound) fail(&reading->work, "the network's numbers overflow");
    return no_answer;
}

static float log_of_sum(float one, float other) {
    float most = one > other ? one : other;
    return most + log1pf(expf(-fabsf(one - other)));
}

// As `weighted_mean` in reading/backends/mean.py.
float read_window(Reading *reading, Words question, Words window, float *edges) {
    embed_again(&reading->question, reading, question, true);
    embed_again(&reading->window, reading, window, false);
    if (reading->count == 1) return read_member(reading, 0, edges);
    float *own = allocate(&reading->work, 2 * sizeof(float) * window.count), no_answer = 0;
    for (int member = 0; member < reading->count; member++) {
        float share = reading->members[member].share, log_share = logf(share);
        no_answer += share * read_member(reading, member, own);
        for (int at = 0; at < 2 * window.count; at++)
            edges[at] = member ? log_of_sum(edges[at], own[at] + log_share) : own[at] + log_share;
    }
    return no_answer;
}

const char *try_to_read(Reading *reading, Words question, Words window, float *edges,
                        float *no_answer) {
    if (setjmp(reading->escape.to)) return reading->escape.reason;
    *no_answer = read_window(reading, question, window, edges);
    return NULL;
}

void begin_reading(Reading *reading, const Member *members, int count, Scratch scratch) {
    *reading = (Reading){members, count};
    Memory *work = &reading->work;
    *work = (Memory){{scratch}, &reading->escape};
    reading->question.memory = part_of(work, scratch.bytes / 8);
    reading->window.memory = part_of(work, scratch.bytes / 3);
    reading->question.empty = reading->question.memory.now;
    reading->window.empty = reading->window.memory.now;
}

void end_reading(Reading *reading) {
    release_all(&reading->question.memory);
    release_all(&reading->window.memory);
    release_all(&reading->work);
}
