// From a question and a context to the best spans, as reading/windowed.py and reading/decoding.py.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "text.h"

static const double SLACK = 1e-3, PAIR_WEIGHT = 0.4;
static const Span NO_SPAN = {{0, 0}, -INFINITY};

typedef struct {
    const Window *window;
    double prior;
    // The rest is set when it is read.
    double log_weight;  // Its prior, and that it has the answer.
    float *edges;
    int32_t *limits;  // Cut short by the spans that are taken.
    Span best;
} Candidate;

static bool has_stem(const Word *one, const Word *other) {
    return one->forms[STEM] == other->forms[STEM];
}

// As `matched_closely` in text/lexicon.py.
static double matched_closely(Memory *memory, Words question, Words window) {
    Mark mark = memory->now;
    struct {
        int sentence;  // The latest that has this word of the question, from 1.
        bool is_paired;
    } *seen = cleared(memory, sizeof *seen * question.count);
    double anywhere = 0, in_sentence = 0, in_best = 0, in_pairs = 0;
    for (int c = 0, sentence = 1; c < window.count; c++) {
        if (starts_sentence(&window.at[c])) sentence++, in_sentence = 0;
        for (int q = 0; q < question.count; q++) {
            const Word *asked = &question.at[q];
            if (!has_stem(asked, &window.at[c])) continue;
            if (!seen[q].sentence) anywhere += asked->rarity;
            if (seen[q].sentence != sentence) in_sentence += asked->rarity;
            seen[q].sentence = sentence;
            in_best = in_sentence > in_best ? in_sentence : in_best;
            if (!q || !c || seen[q].is_paired || !has_stem(asked - 1, &window.at[c - 1])) continue;
            in_pairs += asked->rarity + asked[-1].rarity;
            seen[q].is_paired = true;
        }
    }
    release_since(memory, mark);
    return anywhere + in_best + PAIR_WEIGHT * in_pairs;
}

static int by_prior(const void *first, const void *second) {
    const Candidate *one = first, *other = second;
    if (one->prior != other->prior) return one->prior > other->prior ? -1 : 1;
    return (one->window > other->window) - (one->window < other->window);
}

// Of equally likely spans, the first to start and then to end wins.
static bool is_better(Span one, Span other) {
    if (one.log_probability != other.log_probability)
        return one.log_probability > other.log_probability;
    Offsets own = one.place, theirs = other.place;
    return own.start != theirs.start ? own.start < theirs.start : own.end < theirs.end;
}

// A token whose limit is not beyond it is no span's edge.
static void find_best(Candidate *candidate) {
    const Window *window = candidate->window;
    const int32_t *limits = candidate->limits;
    const float *starts = candidate->edges, *ends = starts + window->words.count;
    double likeliest_end = -INFINITY;
    for (int at = 0; at < window->words.count; at++)
        if (ends[at] > likeliest_end && limits[at] > at) likeliest_end = ends[at];
    Span best = NO_SPAN;
    for (int first = window->own.start; first < window->own.end; first++) {
        if (starts[first] + likeliest_end <= best.log_probability) continue;
        for (int last = first; last < limits[first]; last++) {
            double score = (double)starts[first] + ends[last];
            if (score > best.log_probability && limits[last] > last)
                best = (Span){{window->offsets[first].start, window->offsets[last].end}, score};
        }
    }
    best.log_probability += candidate->log_weight;
    candidate->best = best;
}

// Keep the window's spans out of these characters. Say whether it has any of them.
static bool rule_out(Candidate *candidate, Offsets taken) {
    const Offsets *offsets = candidate->window->offsets;
    int first = 0, count = candidate->window->words.count, at = 0;
    if (offsets[count - 1].end <= taken.start) return false;
    while (offsets[first].end <= taken.start) first++;
    for (; at < count && offsets[at].start < taken.end; at++)
        candidate->limits[at] = smaller(candidate->limits[at], first);
    return first < at;
}

// Gives the log-probability that the answer starts at one of the window's own tokens.
static double read_candidate(Reading *reading, const Search *search, Candidate *candidate) {
    const Window *window = candidate->window;
    size_t bytes = sizeof(int32_t) * window->words.count;
    candidate->limits = memcpy(allocate(&reading->work, bytes), window->limits, bytes);
    candidate->edges = allocate(&reading->work, 2 * sizeof(float) * window->words.count);
    Words question = search->question->windows.at[0].words;
    double no_answer = read_window(reading, question, window->words, candidate->edges);
    candidate->log_weight = candidate->prior - fmax(no_answer, 0) - log1p(exp(-fabs(no_answer)));
    for (int at = 0; at < search->found; at++) rule_out(candidate, search->spans[at].place);
    find_best(candidate);
    double own = DBL_MIN;
    for (int at = window->own.start; at < window->own.end; at++) own += expf(candidate->edges[at]);
    return candidate->log_weight + log(own);
}

static Candidate *in_order(Memory *memory, const Search *search, double prior_weight) {
    Words question = search->question->windows.at[0].words;
    Windows windows = search->context->windows;
    Candidate *candidates = cleared(memory, sizeof(Candidate) * windows.count);
    for (int at = 0; at < windows.count; at++) {
        const Window *window = candidates[at].window = &windows.at[at];
        if (windows.count > 1 && prior_weight != 0)
            candidates[at].prior = prior_weight * matched_closely(memory, question, window->words);
    }
    qsort(candidates, windows.count, sizeof(Candidate), by_prior);
    return candidates;
}

// Take the best span, and then the best that overlaps none taken. No span scores above its
// window's prior, so a window is read only once it could win.
static void take_spans(Reading *reading, Search *search, double prior_weight) {
    Candidate *candidates = in_order(&reading->work, search, prior_weight);
    double log_answerable = -INFINITY, scale = 0;
    for (int read = 0; search->found < search->wanted; search->found++) {
        Span best = NO_SPAN;
        for (int at = 0; at < search->context->windows.count; at++) {
            Candidate *candidate = &candidates[at];
            if (at < read) {
                if (rule_out(candidate, search->spans[search->found - 1].place))
                    find_best(candidate);
            } else {
                if (candidate->prior + SLACK < best.log_probability) break;
                double log_own = read_candidate(reading, search, &candidates[read++]);
                if (log_own > log_answerable) log_answerable = log_own, scale = candidate->prior;
            }
            if (is_better(candidate->best, best)) best = candidate->best;
        }
        if (best.log_probability == -INFINITY) break;
        search->spans[search->found] = best;
    }
    for (int at = 0; at < search->found; at++) search->spans[at].log_probability -= scale;
    search->log_answerable = fmin(log_answerable - scale, 0);
}

static void complete(Encoding *encoding, Memory *work) {
    if (encoding->windows.at) return;
    Mark mark = work->now;
    encoding->memory.escape = work->escape;
    encoding->windows = encode(&encoding->memory, work, encoding->source);
    release_since(work, mark);
}

const char *try_to_encode(Reading *reading, Encoding *encoding) {
    if (setjmp(reading->escape.to)) return reading->escape.reason;
    complete(encoding, &reading->work);
    return NULL;
}

static const char *try_to_search(Reading *reading, Search *search, double prior_weight) {
    if (setjmp(reading->escape.to)) return reading->escape.reason;
    complete(search->question, &reading->work);
    complete(search->context, &reading->work);
    if (search->question->windows.count != 1) return "a question has from 1 to 4,096 tokens";
    take_spans(reading, search, prior_weight);
    return NULL;
}

void search_all(Reading *reading, Search *searches, size_t count, double prior_weight) {
    Mark empty = reading->work.now;
    for (Search *search = searches; search < searches + count; search++) {
        search->failure = try_to_search(reading, search, prior_weight);
        release_since(&reading->work, empty);
    }
}
