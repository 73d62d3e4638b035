// One call: check what was asked, run the network on each window, and find its best spans.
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
static Span best_span(const Request *request, const int32_t *limits) {
    int count = request->context.count;
    const float *starts = request->edges, *ends = starts + count;
    double likeliest_end = -INFINITY;
    for (int at = 0; at < count; at++)
        if (ends[at] > likeliest_end && limits[at] > at) likeliest_end = ends[at];
    Span best = {-1, -1, -INFINITY};
    for (int first = request->own_start; first < request->own_end; first++) {
        if (starts[first] + likeliest_end <= best.log_probability) continue;
        for (int last = first, end = smaller(limits[first], count); last < end; last++) {
            double score = (double)starts[first] + ends[last];
            if (score > best.log_probability && limits[last] > last)
                best = (Span){first, last, score};
        }
    }
    return best;
}

// Take the best span, and then the best that overlaps none taken.
static void decode(Memory *memory, Request *request) {
    size_t bytes = sizeof(int32_t) * request->context.count;
    int32_t *limits = memcpy(allocate(memory, bytes), request->limits, bytes);
    for (request->found = 0; request->found < request->wanted; request->found++) {
        Span span = request->spans[request->found] = best_span(request, limits);
        if (span.first < 0) break;
        for (int at = 0; at <= span.last; at++) limits[at] = smaller(limits[at], span.first);
    }
    double own = DBL_MIN;
    for (int at = request->own_start; at < request->own_end; at++) own += expf(request->edges[at]);
    request->log_own = log(own);
}

static const char *check_sizes(const Request *request) {
    int asked = request->question.count, count = request->context.count;
    if (asked < 1 || asked > MOST_TOKENS || count < 1 || count > MOST_TOKENS)
        return "a question and a window have from 1 to 4,096 tokens";
    if (!request->limits) return "a window needs a limit for each token";
    if (request->own_start < 0 || request->own_end > count)
        return "the window's own tokens are not all in it";
    return NULL;
}

// The window that was read last. All that `memory` holds before `mark` is its own.
typedef struct {
    Words given;
    Embedded embedded;
    Mark empty, mark;
} Latest;

static const char *read_one(Memory *memory, const Network *network, Path path, Request *request,
                            Latest *latest) {
    const char *OUT_OF_RANGE = "a token's row or affix is out of range";
    Words question = request->question, context = request->context;
    if (context.at != latest->given.at || context.count != latest->given.count) {
        latest->given.count = 0;
        release_since(memory, latest->empty);
        if (!copy_checked(memory, &context, network->table.rows)) return OUT_OF_RANGE;
        latest->embedded = path.embed(memory, network, &network->context, context);
        latest->given = request->context;
        latest->mark = memory->now;
    }
    release_since(memory, latest->mark);
    if (!copy_checked(memory, &question, network->table.rows)) return OUT_OF_RANGE;
    Embedded asking = path.embed(memory, network, &network->question, question);
    request->no_answer = path.forward(memory, network, asking, latest->embedded, request->edges);
    bool is_sound = isfinite(request->no_answer);
    for (int at = 0; at < 2 * context.count; at++) is_sound &= request->edges[at] < INFINITY;
    if (!is_sound) return "the network's numbers overflow";
    decode(memory, request);
    return NULL;
}

static const char *try_one(Memory *memory, const Network *network, Path path, Request *request,
                           Latest *latest) {
    if (setjmp(memory->exhausted)) return "there is not enough memory";
    return read_one(memory, network, path, request, latest);
}

void read_windows(const Network *network, Path path, Request *requests, size_t count,
                  Scratch scratch) {
    Memory memory = {.now = {scratch}};
    Latest latest = {.empty = memory.now};
    for (Request *each = requests; each < requests + count; each++)
        if (!(each->failure = check_sizes(each)))
            each->failure = try_one(&memory, network, path, each, &latest);
    release_since(&memory, latest.empty);
}
