// As ContextSide in text/features.py, and layout_stretches in text/stretches.py.
#include "kernel.h"

static Stretch within_reach(int at, int reach, int count) {
    return (Stretch){at > reach ? at - reach : 0, smaller(at + reach + 1, count)};
}

static bool starts_line(const Word *word) { return word->marks & STARTS_LINE; }

// Cut the window before each token that `starts` one.
static void find_runs(Stretches *found, int kind, Words window, bool starts(const Word *)) {
    for (int start = 0, end = 1; start < window.count; start = end++) {
        while (end < window.count && !starts(&window.at[end])) end++;
        for (int at = start; at < end; at++) found[at][kind] = (Stretch){start, end};
    }
}

static void find_labels(Stretches *found, Words window) {
    for (int at = 0, label = 0, value = 0; at < window.count; at++) {
        int marks = window.at[at].marks;
        if (marks & IN_LABEL && !(at && window.at[at - 1].marks & IN_LABEL)) label = at;
        if (marks & STARTS_VALUE) value = at;
        if (marks & IN_VALUE && label < value && window.at[value - 1].marks & IN_LABEL)
            found[at][LABEL] = (Stretch){label, value};
    }
}

// The last sentence before a list, code or a table.
static void find_leads(Stretches *found, Words window) {
    for (int at = 0, lead = 0; at < window.count; at++) {
        if (window.at[found[at][LINE].start].marks & (IN_ITEM | IN_CODE | IN_ROW))
            found[at][LEAD] = (Stretch){found[lead][SENTENCE].start, lead + 1};
        else
            lead = at;
    }
}

static void find_headings(Stretches *found, Words window) {
    Stretch heading = {0, 0}, above = {0, 0};
    for (int at = 0; at < window.count; at++) {
        int marks = window.at[at].marks;
        if (marks & (IN_HEADING | IN_TITLE)) {
            heading = (Stretch){found[at][LINE].start, at + 1};
            if (marks & LENT) above.end = at + 1;
        }
        found[at][HEADING] = heading;
    }
    for (int at = 0; at < window.count; at++) found[at][ABOVE] = above;
}

Stretches *find_stretches(Memory *memory, Words window, bool with_layout) {
    Stretches *found = cleared(memory, sizeof(Stretches) * window.count);
    for (int at = 0; at < window.count; at++) {
        found[at][NEAR] = within_reach(at, 3, window.count);
        found[at][AROUND] = within_reach(at, 12, window.count);
    }
    find_runs(found, SENTENCE, window, starts_sentence);
    if (with_layout) {
        find_runs(found, LINE, window, starts_line);
        find_labels(found, window);
        find_leads(found, window);
        find_headings(found, window);
    }
    return found;
}
