// The records of words in ASCII, as `Lexicon._describe` in text/lexicon.py makes them.
#include <math.h>

#include "text.h"

// What `crc32` of zlib gives. `before` is that of the letters that come first, or 0.
static uint32_t checksum(const Lexicon *lexicon, uint32_t before, Letters letters) {
    uint32_t sum = ~before;
    for (int at = 0; at < letters.length; at++)
        sum = lexicon->remainders[(sum ^ (uint8_t)letters.at[at]) & 255] ^ sum >> 8;
    return ~sum;
}

static Letters listed(const WordList *list, int number) {
    const int *starts = list->starts + number - 1;
    return (Letters){list->lines + starts[0], starts[1] - starts[0] - 1};
}

// The slot with this word's number, or else the empty one where it would be.
static int *slot_of(const WordList *list, Letters word, uint32_t sum) {
    for (;; sum++) {
        int *slot = &list->slots[sum & list->mask];
        if (!*slot) return slot;
        Letters other = listed(list, *slot);
        if (other.length == word.length && !memcmp(other.at, word.at, word.length)) return slot;
    }
}

static WordList word_list(Memory *memory, const Lexicon *lexicon, Letters lines) {
    int count = 1, slots = 64;
    for (int at = 0; at < lines.length; at++) count += lines.at[at] == '\n';
    while (slots < 2 * count) slots *= 2;
    int *starts = allocate(memory, sizeof(int) * (count + 1));
    WordList list = {memcpy(allocate(memory, lines.length), lines.at, lines.length), starts,
                     cleared(memory, sizeof(int) * slots), slots - 1, count};
    starts[0] = 0;
    for (int at = 0, number = 1; at <= lines.length; at++) {
        if (at < lines.length && lines.at[at] != '\n') continue;
        starts[number] = at + 1;
        Letters word = listed(&list, number);
        *slot_of(&list, word, checksum(lexicon, 0, word)) = number++;
    }
    return list;
}

static bool is_upper(char letter) { return 'A' <= letter && letter <= 'Z'; }
static bool is_lower(char letter) { return 'a' <= letter && letter <= 'z'; }
static bool is_digit(char letter) { return '0' <= letter && letter <= '9'; }

static bool is_among(Letters word, const char *signs) {
    return word.length == 1 && word.at[0] && strchr(signs, word.at[0]);
}

static Letters first_of(Letters word, int most) {
    return (Letters){word.at, smaller(word.length, most)};
}

static Letters last_of(Letters word, int most) {
    most = smaller(word.length, most);
    return (Letters){word.at + word.length - most, most};
}

static int32_t bucket_of(const Lexicon *lexicon, Letters name, Letters part) {
    return checksum(lexicon, checksum(lexicon, 0, name), part) % AFFIX_BUCKETS;
}

static void set_affixes(const Lexicon *lexicon, Letters word, Letters lower, Word *record) {
    char shape[5];
    Letters shaped = {shape, smaller(word.length, sizeof shape)};
    for (int at = 0; at < shaped.length; at++) {
        char own = word.at[at];
        shape[at] = is_digit(own) ? 'd' : is_upper(own) ? 'X' : is_lower(own) ? 'x' : own;
    }
    record->affixes[0] = bucket_of(lexicon, (Letters){"shape ", 6}, shaped);
    record->affixes[1] = bucket_of(lexicon, (Letters){"first ", 6}, first_of(lower, 2));
    record->affixes[2] = bucket_of(lexicon, (Letters){"last ", 5}, last_of(lower, 3));
}

static void set_forms(const Lexicon *lexicon, Letters word, Letters lower, uint32_t forms[FORMS]) {
    char letters[LONGEST_WORD];
    Letters stem = {letters, 0};
    bool is_letters = true;
    for (int at = 0; at < lower.length; at++) {
        is_letters &= is_lower(lower.at[at]);
        if (lower.at[at] != ',') letters[stem.length++] = lower.at[at];
    }
    if (is_letters) stem.length = cut_to_stem(letters, stem.length);
    forms[EXACT] = checksum(lexicon, 0, word);
    forms[LOWER_CASE] = checksum(lexicon, 0, lower);
    forms[STEM] = checksum(lexicon, 0, stem);
    forms[BEGINNING] = checksum(lexicon, 0, is_letters ? first_of(lower, 4) : stem);
}

static float rarity_of(Letters word, int row) {
    if (!row) return 1;
    double rarity = (log(row) - 3) / 8, least = is_digit(word.at[0]) ? 0.6 : 0;
    return (float)(rarity < least ? least : rarity > 1 ? 1 : rarity);
}

static Word described(const Lexicon *lexicon, Letters word) {
    char letters[LONGEST_WORD];
    int capitals = 0, small = 0, digits = 0;
    for (int at = 0; at < word.length; at++) {
        char own = word.at[at];
        capitals += is_upper(own), small += is_lower(own), digits += is_digit(own);
        letters[at] = (char)(own + is_upper(own) * ('a' - 'A'));
    }
    Letters lower = {letters, word.length};
    if (word.length > 3 && !memcmp(last_of(lower, 3).at, "n't", 3)) lower = last_of(lower, 3);

    Word record;
    memset(&record, 0, sizeof record);
    set_forms(lexicon, word, lower, record.forms);
    set_affixes(lexicon, word, lower, &record);
    const WordList *lists = lexicon->lists;
    uint32_t sum = record.forms[LOWER_CASE];
    if (lexicon->keeps_case) record.row = *slot_of(&lists[ROWS], word, record.forms[EXACT]);
    if (!record.row) record.row = *slot_of(&lists[ROWS], lower, sum);
    char last = letters[word.length - 1];
    bool is_sign = !is_lower(last) && !is_digit(last);
    record.rarity = is_sign ? 0 : rarity_of(lower, record.row);
    float flags[FLAGS] = {is_upper(word.at[0]),
                          word.length > 1 && capitals && !small,
                          is_digit(word.at[0]),
                          word.length == 4 && digits == 4,
                          !record.row,
                          is_sign,
                          *slot_of(&lists[NEGATIONS], lower, sum) > 0,
                          smaller(word.length, 16) / 16.0f};
    memcpy(record.flags, flags, sizeof flags);
    memcpy(record.characters, word.at, smaller(word.length, sizeof record.characters));
    record.is_stop = is_among(word, ".!?");
    record.is_abbreviation =
        *slot_of(&lists[ABBREVIATIONS], lower, sum) || (word.length == 1 && is_lower(last));
    record.is_closer = is_among(word, "\"')]");
    record.is_colon = is_among(word, ":");
    return record;
}

void fill_lexicon(Memory *memory, Lexicon *lexicon, const Letters lines[LISTS]) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t sum = byte;
        for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (sum & 1) * 0xedb88320;
        lexicon->remainders[byte] = sum;
    }
    for (int at = 0; at < LISTS; at++) lexicon->lists[at] = word_list(memory, lexicon, lines[at]);
    const WordList *rows = &lexicon->lists[ROWS];
    int count = smaller(COMMON_WORDS, rows->count);
    lexicon->common = word_list(memory, lexicon, (Letters){rows->lines, rows->starts[count] - 1});
    Word *records = cleared(memory, sizeof(Word) * (count + 1));
    for (int number = 1; number <= count; number++) {
        Letters word = listed(rows, number);
        if (word.length && word.length <= LONGEST_WORD) records[number] = described(lexicon, word);
    }
    lexicon->records = records;
}

Word record_of(const Lexicon *lexicon, Letters word) {
    int number = *slot_of(&lexicon->common, word, checksum(lexicon, 0, word));
    return number ? lexicon->records[number] : described(lexicon, word);
}

static Term term_of(const Lexicon *lexicon, Letters word, uint32_t sum) {
    char letters[LONGEST_WORD];
    bool has_digit = false;
    for (int at = 0; at < word.length; at++) has_digit |= is_digit(letters[at] = word.at[at]);
    const Word *known = &lexicon->records[has_digit ? 0 : *slot_of(&lexicon->common, word, sum)];
    uint32_t onset = checksum(lexicon, 0, first_of(word, ONSET));
    if (known->row) return (Term){known->row, known->forms[STEM], onset};
    Letters stem = {letters, cut_to_stem(letters, word.length)};
    return (Term){*slot_of(&lexicon->lists[ROWS], word, sum), checksum(lexicon, 0, stem), onset};
}

int find_terms(const Lexicon *lexicon, Letters text, Term terms[MOST_TERMS]) {
    uint32_t seen[MOST_TERMS];
    int count = 0;
    for (int start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && (is_lower(text.at[end]) || is_digit(text.at[end]))) end++;
        Letters word = {text.at + start, end - start};
        if (word.length > LONGEST_WORD || count == MOST_TERMS) return -1;
        uint32_t sum = checksum(lexicon, 0, word);
        bool is_new = word.length && !*slot_of(&lexicon->lists[STOP_WORDS], word, sum);
        for (int at = 0; is_new && at < count; at++) is_new = seen[at] != sum;
        if (is_new) terms[count] = term_of(lexicon, word, sum), seen[count++] = sum;
    }
    return count;
}
