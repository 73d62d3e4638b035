// One call: check what was asked, run the network, and find the best span.
#include <float.h>
#include <math.h>
#include <string.h>

#include "kernel.h"

// The caller's other threads may change its records meanwhile, so it is a copy that is checked.
static bool copy_checked(Memory *memory, Words *words, int table_rows) {
    size_t bytes = sizeof(Word) * words->count;
    words->at = memcpy(allocate(memory, bytes), (const void *)words->at, bytes);
    for (const Word *word = words->at; word < words->at + words->count; word++) {
        if (word->row < 0 || word->row >= table_rows) return false;
        for (int at = 0; at < AFFIXES; at++)
            if (word->affixes[at] < 0 || word->affixes[at] >= AFFIX_BUCKETS) return false;
    }
    return true;
}

// As reading/decoding.py: of equally likely spans, the first to start and then to end wins.
// A token whose limit is not beyond it is no span's edge.
static void find_best_span(Request request, const float *edges, Reading *reading) {
    int count = request.context.count;
    const float *starts = edges, *ends = edges + count;
    double likeliest_end = -INFINITY, best = -INFINITY, own = DBL_MIN;
    for (int at = 0; at < count; at++)
        if (ends[at] > likeliest_end) likeliest_end = ends[at];
    reading->first = reading->last = -1;
    for (int first = request.own_start; first < request.own_end; first++) {
        own += expf(starts[first]);
        if (starts[first] + likeliest_end <= best) continue;
        for (int last = first, end = smaller(request.limits[first], count); last < end; last++) {
            double score = (double)starts[first] + ends[last];
            if (score > best && request.limits[last] > last) {
                best = score;
                reading->first = first;
                reading->last = last;
            }
        }
    }
    reading->log_probability = best;
    reading->log_own = log(own);
}

static const char *read_with(Memory *memory, const Network *network, Forward *forward,
                             Request *request, float *edges, Reading *reading) {
    if (setjmp(memory->exhausted)) return "there is not enough memory";
    if (!copy_checked(memory, &request->question, network->table.rows) ||
        !copy_checked(memory, &request->context, network->table.rows))
        return "a token's row or affix is out of range";
    reading->no_answer = forward(memory, network, request->question, request->context, edges);
    bool is_sound = isfinite(reading->no_answer);
    for (int at = 0; at < 2 * request->context.count; at++) is_sound &= edges[at] < INFINITY;
    if (!is_sound) return "the network's numbers overflow";
    find_best_span(*request, edges, reading);
    return NULL;
}

const char *read_window(const Network *network, Forward *forward, Request request, float *edges,
                        Reading *reading) {
    int asked = request.question.count, count = request.context.count;
    if (asked < 1 || asked > MOST_TOKENS || count < 1 || count > MOST_TOKENS)
        return "a question and a window have from 1 to 4,096 tokens";
    if (request.own_start < 0 || request.own_end > count)
        return "the window's own tokens are not all in it";
    Memory memory = {.latest = NULL};
    const char *failure = read_with(&memory, network, forward, &request, edges, reading);
    release_since(&memory, NULL);
    return failure;
}
