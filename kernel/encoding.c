// From a text's pieces to windows of records, as text/versions/laid_out.py makes them.
#include "text.h"

// `place` is where it stands in the context.
typedef struct {
    const uint32_t *at;
    int length, marks;
    Stretch place;
} Token;

typedef struct {
    Memory *memory;
    Token *at;
    int count, room;
} Tokens;

static void add_token(Tokens *tokens, Token token) {
    if (tokens->count == tokens->room) {
        tokens->room = 2 * tokens->room + 256;
        Token *more = allocate(tokens->memory, sizeof(Token) * tokens->room);
        if (tokens->count) memcpy(more, tokens->at, sizeof(Token) * tokens->count);
        tokens->at = more;
    }
    tokens->at[tokens->count++] = token;
}

// Mark the first and the last of the tokens that were added since there were `before`.
static void mark_edges(Tokens *tokens, int before, int first, int last) {
    if (tokens->count == before) return;
    tokens->at[before].marks |= first;
    tokens->at[tokens->count - 1].marks |= last;
}

static void add_piece(Tokens *tokens, const Piece *piece, int longest_lent) {
    bool is_lent = piece->marks & LENT;
    int before = tokens->count, passed = 0;
    Stretch found = next_token(piece->text, is_lent ? 0 : piece->start), code = {0, 0};
    for (; found.start < found.end; found = next_token(piece->text, found.end)) {
        Token token = {piece->text.at + found.start, found.end - found.start, piece->marks, found};
        if (is_lent && tokens->count - before >= longest_lent) break;
        if (is_lent) token.place = (Stretch){piece->start, piece->start};
        while (code.end <= found.start && passed < piece->stretches) code = piece->code[passed++];
        if (code.start <= found.start && found.start < code.end) token.marks |= IN_CODE;
        if (!piece->stretches || token.length > 1 || token.at[0] != '`') add_token(tokens, token);
    }
    mark_edges(tokens, before, piece->first, piece->last);
}

static void add_lines(Tokens *tokens, Lines lines, int longest_lent) {
    for (const Line *line = lines.at; line < lines.at + lines.count; line++) {
        int before = tokens->count;
        for (int at = 0; at < line->count; at++) add_piece(tokens, &line->pieces[at], longest_lent);
        mark_edges(tokens, before, line->first, line->last);
    }
}

static bool is_closing_mark(Token token) {
    return token.length == 1 && (*token.at == '?' || *token.at == '.' || *token.at == '!');
}

// The first `above` are lent to each window. A question's are as `question_tokens` gives them.
static Tokens tokens_of(Memory *memory, const Source *source, int *above) {
    Tokens tokens = {memory};
    Cutting cutting = source->cutting;
    add_lines(&tokens, source->above, cutting.longest_lent);
    *above = tokens.count = smaller(tokens.count, (cutting.size - cutting.overlap) / 2);
    add_lines(&tokens, source->lines, cutting.longest_lent);
    while (source->is_question && tokens.count > 1 && is_closing_mark(tokens.at[tokens.count - 1]))
        tokens.count--;
    return tokens;
}

static bool is_ascii(Token token) {
    uint32_t bits = 0;
    for (int at = 0; at < token.length; at++) bits |= token.at[at];
    return bits < 128;
}

static Word ascii_record(const Lexicon *lexicon, Token token) {
    char letters[LONGEST_WORD];
    Letters word = {letters, smaller(token.length, LONGEST_WORD)};
    for (int at = 0; at < word.length; at++) letters[at] = (char)token.at[at];
    return record_of(lexicon, word);
}

void describe_foreign(Memory *memory, Memory *work, Source *source, Describe *describe,
                      void *with) {
    int above, count = 0;
    Tokens tokens = tokens_of(work, source, &above);
    for (int at = 0; at < tokens.count; at++)
        if (!is_ascii(tokens.at[at])) tokens.at[count++] = tokens.at[at];
    Word *records = allocate(memory, sizeof(Word) * count);
    source->foreign = records;
    for (int at = 0; at < count; at++)
        describe(with, tokens.at[at].at, tokens.at[at].length, &records[at]);
}

static Word *records_of(Memory *memory, const Source *source, Tokens tokens) {
    Word *records = allocate(memory, sizeof(Word) * tokens.count);
    const Word *foreign = source->foreign;
    for (int at = 0; at < tokens.count; at++) {
        Token token = tokens.at[at];
        records[at] = is_ascii(token) ? ascii_record(source->lexicon, token) : *foreign++;
        records[at].marks = (uint16_t)token.marks;
    }
    return records;
}

// The first `above` tokens, and then those of `held`.
static Window window_of(Memory *memory, Tokens tokens, const Word *records, Cutting cutting,
                        int above, Stretch held, Stretch own) {
    int count = above + held.end - held.start;
    Word *words = allocate(memory, sizeof(Word) * count);
    Offsets *offsets = allocate(memory, sizeof(Offsets) * count);
    int32_t *limits = allocate(memory, sizeof(int32_t) * count);
    for (int at = 0; at < count; at++) {
        int token = at < above ? at : at - above + held.start;
        memcpy(&words[at], &records[token], sizeof(Word));
        offsets[at] = (Offsets){tokens.at[token].place.start, tokens.at[token].place.end};
    }
    join_words(words, offsets, count);
    limit_spans((Words){words, count}, offsets, cutting, limits);
    return (Window){{words, count}, offsets, limits, {above + own.start, above + own.end}};
}

// As `overlapping` in text/windows.py.
Windows encode(Memory *memory, Memory *work, const Source *source) {
    int above, count = 0;
    Tokens tokens = tokens_of(work, source, &above);
    const Word *records = records_of(work, source, tokens);
    Cutting cutting = source->cutting;
    int step = cutting.size - above - cutting.overlap;
    int own_end = step + (cutting.overlap - cutting.longest_span) / 2;
    Window *windows = allocate(memory, sizeof(Window) * (tokens.count / step + 1));
    Stretch held = {above, smaller(cutting.size, tokens.count)};
    for (int first = 0, following = held.end - held.start; following;) {
        following = smaller(step, tokens.count - held.end);
        Stretch own = {first, following ? own_end : held.end - held.start};
        windows[count++] = window_of(memory, tokens, records, cutting, above, held, own);
        held = (Stretch){held.start + following, held.end + following};
        first = own_end - following;
    }
    return (Windows){windows, count};
}
