// As text/tokens.py, and what Lexicon.encode and span_limits make of a window's tokens.
#include "text.h"

enum { JOINER = 0x200d, APOSTROPHE = 0x2019, LONG_S = 0x17f };

static bool is(Text text, int at, int kinds) {
    return at < text.end && text.kinds[text.at[at]] & kinds;
}

static uint32_t character(Text text, int at) { return at < text.end ? text.at[at] : 0; }

static uint32_t in_lower_case(Text text, int at) {
    return character(text, at) == LONG_S ? 's' : character(text, at) | 0x20;
}

static int after_run(Text text, int at, int kinds, int most) {
    for (int end = at + most; at < end && is(text, at, kinds);) at++;
    return at;
}

static bool is_apostrophe(Text text, int at) {
    return character(text, at) == '\'' || character(text, at) == APOSTROPHE;
}

static int after_word(Text text, int at) {
    at = after_run(text, at, LETTER, LONGEST_RUN);
    for (int joints = 0; joints < MOST_JOINTS && is(text, at, ATTACHED | INVISIBLE); joints++) {
        if (is(text, at, INVISIBLE) && !is(text, at + 1, LETTER)) break;
        at = is(text, at, INVISIBLE) ? at + 1 : after_run(text, at, ATTACHED, MOST_ATTACHED);
        at = after_run(text, at, LETTER, LONGEST_RUN);
    }
    bool is_negated = is_apostrophe(text, at) && in_lower_case(text, at - 1) == 'n' &&
                      in_lower_case(text, at + 1) == 't' && !is(text, at + 2, IN_WORD);
    return at + 2 * is_negated;
}

static int after_number(Text text, int at) {
    at = after_run(text, at, DIGIT, LONGEST_RUN);
    for (int groups = 0; groups < MOST_GROUPS && is(text, at + 1, DIGIT); groups++) {
        if (text.at[at] != '.' && text.at[at] != ',') break;
        at = after_run(text, at + 1, DIGIT, LONGEST_RUN);
    }
    return after_run(text, at, ATTACHED, MOST_ATTACHED);
}

// Gives 0 where there is none.
static int after_clitic(Text text, int at) {
    if (!is_apostrophe(text, at) || !at || is(text, at - 1, SPACE)) return 0;
    uint32_t first = in_lower_case(text, at + 1), second = in_lower_case(text, at + 2);
    bool has_one = first == 's' || first == 'm' || first == 'd';
    bool has_two = first == 'l' ? second == 'l' : (first == 'r' || first == 'v') && second == 'e';
    return (has_one || has_two) && !is(text, at + 2 + has_two, IN_WORD) ? at + 2 + has_two : 0;
}

static int after_symbol(Text text, int at) {
    at++;
    for (int joints = 0; joints < MOST_JOINTS; joints++) {
        bool is_joined = character(text, at) == JOINER && at + 1 < text.end &&
                         !is(text, at + 1, SPACE | IN_WORD | INVISIBLE);
        if (!is_joined && !is(text, at, ATTACHED)) break;
        at += 1 + is_joined;
    }
    return at;
}

Stretch next_token(Text text, int at) {
    while (is(text, at, SPACE | INVISIBLE)) at++;
    if (at >= text.end) return (Stretch){at, at};
    if (is(text, at, LETTER)) return (Stretch){at, after_word(text, at)};
    if (is(text, at, DIGIT)) return (Stretch){at, after_number(text, at)};
    if (is(text, at, FLAG_HALF) && is(text, at + 1, FLAG_HALF)) return (Stretch){at, at + 2};
    int end = after_clitic(text, at);
    return (Stretch){at, end ? end : after_symbol(text, at)};
}

static bool is_stop(const Word *words, int at) {
    return words[at].is_stop && !(at && words[at - 1].is_abbreviation);
}

static void follow_layout(Word *word, bool follows_colon) {
    int marks = word->marks;
    if (marks & (LENT | STARTS_VALUE | STARTS_LINE)) word->flags[JOINED] = 0;
    if (marks & STARTS_LINE) word->flags[STARTS_SENTENCE] = 1;
    bool opens = marks & STARTS_BLOCK && !(marks & (IN_ITEM | IN_CODE) && follows_colon);
    if (marks & (IN_ITEM | IN_ROW | STARTS_LINE) && !opens) word->marks |= HELD;
}

void join_words(Word *words, const Offsets *offsets, int count) {
    bool has_ended = true;
    for (int at = 0; at < count; at++) {
        bool is_joined = at && offsets[at].start == offsets[at - 1].end;
        words[at].flags[JOINED] = is_joined;
        words[at].flags[STARTS_SENTENCE] = has_ended && !is_joined;
        has_ended =
            is_stop(words, at) || (is_joined && words[at].is_closer && is_stop(words, at - 1));
        follow_layout(&words[at], at && words[at - 1].is_colon);
    }
}

void limit_spans(Words window, const Offsets *offsets, Cutting cutting, int32_t *limits) {
    for (int at = window.count - 1, line_end = at + 1, block_end = at + 1; at >= 0; at--) {
        int marks = window.at[at].marks;
        int end = marks & (STARTS_LINE | STARTS_VALUE)
                      ? block_end
                      : at + smaller(line_end - at, cutting.longest_phrase);
        bool is_edge = offsets[at].start < offsets[at].end;
        limits[at] = is_edge ? at + smaller(end - at, cutting.longest_span) : 0;
        if (marks & STARTS_LINE) line_end = at;
        if (marks & STARTS_BLOCK) block_end = at;
    }
}
