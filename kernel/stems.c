// The English stemmer of Snowball 3.1 (Porter2), which `stem_of` in text/comparing.py calls.
#include "text.h"

// A rule holds only where its ending lies wholly in its region. R1 begins after the first consonant
// that follows a vowel, and R2 after the next such.
enum { ANYWHERE, R1, R2, REGIONS };

typedef struct {
    char *letters;  // A "y" that is a consonant is "Y" for the time being.
    int length, regions[REGIONS];
} Stem;

typedef struct {
    const char *ending;
    int length;
    const char *becomes;
    int region;
    const char *after;  // If given, one of these letters must stand before the ending.
} Rule;

// clang-format off
#define END(ending) ending, sizeof ending - 1
static const Rule WHOLE_WORDS[] = {
    {END("skis"), "ski"}, {END("skies"), "sky"}, {END("idly"), "idl"}, {END("gently"), "gentl"},
    {END("ugly"), "ugli"}, {END("early"), "earli"}, {END("only"), "onli"}, {END("singly"), "singl"},
    {END("sky")}, {END("news")}, {END("howe")}, {END("atlas")}, {END("cosmos")}, {END("bias")},
    {END("andes")}, {NULL}};
static const Rule NOT_VERB_FORMS[] = {
    {END("inning")}, {END("outing")}, {END("canning")}, {END("herring")}, {END("earring")},
    {END("evening")}, {END("proceed")}, {END("exceed")}, {END("succeed")}, {END("proceedly")},
    {END("exceedly")}, {END("succeedly")}, {NULL}};
static const Rule BEFORE_R1[] = {
    {END("gener")}, {END("commun")}, {END("arsen")}, {END("past")}, {END("univers")},
    {END("later")}, {END("emerg")}, {END("organ")}, {END("inter")}, {NULL}};
// In each list, an ending stands before any shorter one that it ends with.
static const Rule VERB_FORMS[] = {
    {END("eedly"), "ee", R1}, {END("eed"), "ee", R1}, {END("ingly")}, {END("edly")}, {END("ing")},
    {END("ed")}, {NULL}};
static const Rule OUTER[] = {
    {END("ational"), "ate", R1}, {END("tional"), "tion", R1}, {END("ization"), "ize", R1},
    {END("ation"), "ate", R1}, {END("ator"), "ate", R1}, {END("izer"), "ize", R1},
    {END("fulness"), "ful", R1}, {END("ousness"), "ous", R1}, {END("iveness"), "ive", R1},
    {END("alism"), "al", R1}, {END("ogist"), "og", R1}, {END("ogi"), "og", R1, "l"},
    {END("enci"), "ence", R1}, {END("anci"), "ance", R1}, {END("biliti"), "ble", R1},
    {END("aliti"), "al", R1}, {END("iviti"), "ive", R1}, {END("bli"), "ble", R1},
    {END("entli"), "ent", R1}, {END("alli"), "al", R1}, {END("ousli"), "ous", R1},
    {END("fulli"), "ful", R1}, {END("lessli"), "less", R1}, {END("li"), "", R1, "cdeghkmnrt"},
    {NULL}};
static const Rule MIDDLE[] = {
    {END("ational"), "ate", R1}, {END("tional"), "tion", R1}, {END("alize"), "al", R1},
    {END("icate"), "ic", R1}, {END("iciti"), "ic", R1}, {END("ical"), "ic", R1},
    {END("ful"), "", R1}, {END("ness"), "", R1}, {END("ative"), "", R2}, {NULL}};
static const Rule INNER[] = {
    {END("al"), "", R2}, {END("ance"), "", R2}, {END("ence"), "", R2}, {END("er"), "", R2},
    {END("ic"), "", R2}, {END("able"), "", R2}, {END("ible"), "", R2}, {END("ant"), "", R2},
    {END("ement"), "", R2}, {END("ment"), "", R2}, {END("ent"), "", R2}, {END("ism"), "", R2},
    {END("ate"), "", R2}, {END("iti"), "", R2}, {END("ous"), "", R2}, {END("ive"), "", R2},
    {END("ize"), "", R2}, {END("ion"), "", R2, "st"}, {NULL}};
// clang-format on

static bool is_vowel(char letter) {
    return letter == 'a' || letter == 'e' || letter == 'i' || letter == 'o' || letter == 'u' ||
           letter == 'y';
}

static bool ends_with(const Stem *stem, const char *ending, int length) {
    return length <= stem->length && stem->letters[stem->length - 1] == ending[length - 1] &&
           !memcmp(stem->letters + stem->length - length, ending, length);
}

static const Rule *rule_for(const Stem *stem, const Rule *rules) {
    while (rules->ending && !ends_with(stem, rules->ending, rules->length)) rules++;
    return rules->ending ? rules : NULL;
}

static const Rule *rule_for_whole(const Stem *stem, const Rule *rules) {
    const Rule *rule = rule_for(stem, rules);
    return rule && rule->length == stem->length ? rule : NULL;
}

static void replace(Stem *stem, int count, const char *ending) {
    for (stem->length -= count; *ending; ending++) stem->letters[stem->length++] = *ending;
}

static void follow(Stem *stem, const Rule *rule) {
    if (!rule || !rule->becomes) return;
    int start = stem->length - rule->length;
    if (start < stem->regions[rule->region]) return;
    if (!rule->after || strchr(rule->after, stem->letters[start - 1]))
        replace(stem, rule->length, rule->becomes);
}

static int first_vowel(const Stem *stem, int at) {
    while (at < stem->length && !is_vowel(stem->letters[at])) at++;
    return at;
}

static int after_syllable(const Stem *stem, int at) {
    for (at = first_vowel(stem, at); at < stem->length && is_vowel(stem->letters[at]);) at++;
    return smaller(at + 1, stem->length);
}

static void find_regions(Stem *stem) {
    stem->regions[R1] = after_syllable(stem, 0);
    for (const Rule *rule = BEFORE_R1; rule->ending; rule++)
        if (rule->length <= stem->length && stem->letters[0] == rule->ending[0] &&
            !memcmp(stem->letters, rule->ending, rule->length))
            stem->regions[R1] = rule->length;
    stem->regions[R2] = after_syllable(stem, stem->regions[R1]);
}

static bool ends_short(Stem stem) {
    const char *end = stem.letters + stem.length;
    if (ends_with(&stem, END("past"))) return true;
    if (stem.length < 2 || is_vowel(end[-1]) || !is_vowel(end[-2])) return false;
    return stem.length == 2 || !(is_vowel(end[-3]) || strchr("wxY", end[-1]));
}

static void drop_plural(Stem *stem) {
    if (ends_with(stem, END("sses")))
        stem->length -= 2;
    else if (ends_with(stem, END("ies")) || ends_with(stem, END("ied")))
        stem->length -= stem->length > 4 ? 2 : 1;
    else if (ends_with(stem, END("s")) && !strchr("us", stem->letters[stem->length - 2]))
        stem->length -= first_vowel(stem, 0) < stem->length - 2;
}

static void drop_verb_form(Stem *stem) {
    const Rule *rule = rule_for(stem, VERB_FORMS);
    if (!rule || rule_for_whole(stem, NOT_VERB_FORMS)) return;
    if (rule->becomes) {
        follow(stem, rule);
    } else if (stem->length == 5 && ends_with(stem, END("ying"))) {  // As in "dying".
        replace(stem, 4, "ie");
    } else if (first_vowel(stem, 0) < stem->length - rule->length) {
        const char *end = stem->letters + (stem->length -= rule->length);
        if (stem->length > 1 && end[-1] == end[-2] && strchr("bdfgmnprt", end[-1]))
            stem->length -= stem->length > 3 || !strchr("aeo", stem->letters[0]);
        else if (ends_with(stem, END("at")) || ends_with(stem, END("bl")) ||
                 ends_with(stem, END("iz")) ||
                 (stem->length == stem->regions[R1] && ends_short(*stem)))
            replace(stem, 0, "e");
    }
}

static void drop_last_letter(Stem *stem) {
    Stem rest = {stem->letters, stem->length - 1};
    bool is_in_r2 = rest.length >= stem->regions[R2];
    if (ends_with(stem, END("e")))
        stem->length -= is_in_r2 || (rest.length >= stem->regions[R1] && !ends_short(rest));
    else
        stem->length -= is_in_r2 && ends_with(stem, END("ll"));
}

int cut_to_stem(char *letters, int length) {
    Stem stem = {letters, length};
    if (length < 3) return length;
    const Rule *exception = rule_for_whole(&stem, WHOLE_WORDS);
    follow(&stem, exception);
    if (exception) return stem.length;
    for (int at = 0; at < length; at++)
        if (letters[at] == 'y' && (!at || is_vowel(letters[at - 1]))) letters[at] = 'Y';
    find_regions(&stem);
    drop_plural(&stem);
    drop_verb_form(&stem);
    char *end = letters + stem.length;
    if (stem.length > 2 && (end[-1] == 'y' || end[-1] == 'Y') && !is_vowel(end[-2])) end[-1] = 'i';
    follow(&stem, rule_for(&stem, OUTER));
    follow(&stem, rule_for(&stem, MIDDLE));
    follow(&stem, rule_for(&stem, INNER));
    drop_last_letter(&stem);
    for (int at = 0; at < stem.length; at++) letters[at] = letters[at] == 'Y' ? 'y' : letters[at];
    return stem.length;
}
