"""A question may ask about a date, or for the latest. Find the documents that suit it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from readspan.documents.index.store import Hit, Index
from readspan.documents.ranking.candidates import Mention
from readspan.documents.ranking.matcher import Retrieved
from readspan.text.comparing import content_words
from readspan.values.grammar import DATE, MONTH, pattern
from readspan.values.parsed_dates import MONTHS, iso_dates

# These say only when. "The rated current" and "the next meeting" also say what is asked for.
_NOW = r"""(?<![\w-])(?: newest|most\ recent(?:ly)?|currently|(?:right\ )?now(?!\ that)
    | (?<!at\ the\ )latest(?!\ (?:date|day|time|possible|that|I|we|you)\b)
    | (?:(?<=the\ )|(?<=our\ )|(?<=my\ )|(?<=['’]s\ )|(?<=s['’]\ )|^) current
      (?=\ (?!(?:of|in|at|for|on|to|account|limit|draw|rating)\b)\w)
    | nowadays|these\ days|at\ present|at\ the\ moment|up.to.date )\b"""
_LATEST = rf"""{_NOW} | \b(?: current|today|upcoming|next(?!\ to\b)
    | (?:the|our|my)\ last(?!\ (?:name|day|date|year|month|week)) )\b"""
_YEAR, _MONTH_IN_FIGURES = r"(?:19|20)\d\d", r"0[1-9]|1[0-2]"
# What the grammar of dates leaves: 2026-01, a year, and a month's name that is no other word.
_PART_OF_A_DATE = rf"""(?<![\w$£€\#.,/-])({_YEAR})(?:-({_MONTH_IN_FIGURES}))?(?![\w-]|[.,]\d)
    | \b(?=[a-z]{{4}}|(?<=\w\ )(?-i:May)\b|(?<=\bin\ )|(?<=\bthe\ ))({MONTH})"""
_ANY_YEAR = "2000"  # A leap year, so that it has every day.
# So many passages are retrieved for their dates, and so many of those are sure to be read.
_RETRIEVED, _READ = 16, 6
# A passage, or a span, may answer if the log of its chance is within this of the best one's.
_PASSAGE_GAP, _SPAN_GAP = 5.0, 3.0

_Date = tuple[str, ...]  # A year, a month and a day, in ISO's figures. What is not said is "".


@dataclass(frozen=True)
class Timeliness:
    dates: Mapping[_Date, str]  # Each date that the question may mean, and how it spells it.
    wants_latest: bool

    @classmethod
    def of(cls, question: str) -> Self | None:
        """Give None for a question that says nothing of time."""
        dates, wants_latest = _dates_in(question), bool(pattern(_LATEST).search(question))
        return cls(dates, wants_latest) if dates or wants_latest else None

    def timeless(self, index: Index, question: str) -> str:
        """Leave out a word such as "current", which an old document is as likely to have."""
        if not self.wants_latest or len(index.dates()) < 2:
            return question
        shorter = " ".join(pattern(_NOW).sub("", question).split()).replace(" ?", "?")
        return shorter if content_words(shorter) else question

    def retrieve(self, index: Index, question: str) -> list[Hit]:
        """Give passages that BM25 may miss, since a series of documents says much the same."""
        if self.dates and (suited := list(filter(self._spelling, index.dates()))):
            index = index.within(dates=suited)
        elif not self.wants_latest:
            return []
        hits = (index.newest if self.wants_latest else index.search)(question, _RETRIEVED)
        return [hit for hit in hits if hit.date]

    def titled(self, hit: Hit) -> Hit:
        """Add the date to its document's title as the question spells it, for the networks."""
        context, spelling = hit.passage.context, self._spelling(hit.date)
        if not spelling or spelling.lower() in " ".join(context.titles).lower():
            return hit
        titles = (" ".join([*context.titles[:1], spelling]), *context.titles[1:])
        return replace(hit, passage=replace(hit.passage, context=replace(context, titles=titles)))

    def shortlist(self, weighed: Sequence[Retrieved]) -> list[Hit]:
        """Of passages that come likeliest first, give those to read for their dates."""
        suited = [each for each in weighed if self._spelling(each.hit.date)]
        if self.wants_latest and (dated := suited or [each for each in weighed if each.hit.date]):
            likely = [each for each in dated if each.log_share > dated[0].log_share - _PASSAGE_GAP]
            suited = sorted(likely, key=lambda each: each.hit.date, reverse=True)
        return [each.hit for each in suited[:_READ]]

    def describe(self, spans: Sequence[Mention], merits: Iterable[float]) -> list[dict[str, float]]:
        """Give a ranker's evidence on each span. `merits` are what it makes of them without."""
        evidence = [dict[str, float]() for _ in spans]
        dates = [span.hit.date for span in spans]
        matches = np.array([bool(self._spelling(date)) for date in dates])
        # How likely each is to be an answer, if perhaps an old one.
        merit = np.where(matches | ~matches.any(), list(merits), -np.inf)
        answers = (1 + np.tanh(merit - merit.max() + _SPAN_GAP)) / 2
        for at, (span, own) in enumerate(zip(spans, evidence, strict=True)):
            own["date_matches"] = float(matches[at])
            if self.dates and dates[at] and not matches[at] and not self._is_about(span):
                own["date_differs" if matches.any() else "date_is_absent"] = 1.0
            if self.wants_latest and dates[at]:
                newer = answers[[_is_after(other, dates[at]) for other in dates]].max(initial=0)
                older = answers[[_is_after(dates[at], other) for other in dates]].max(initial=0)
                own["is_superseded"] = float(newer)
                own["is_newest"] = float(answers[at] * (1 - newer) * older)
        return evidence

    def _spelling(self, date: str) -> str:
        """Give the question's words for a document's date, or "" if it asks about another."""
        return next((said for asked, said in self.dates.items() if _is_of(_parts(date), asked)), "")

    def _is_about(self, span: Mention) -> bool:
        """Whether its document may be of the date, or its passage speaks of that."""
        said = _dates_in(" ".join([*span.context.headings, span.context.text]))
        return any(
            _is_of(asked, _parts(span.hit.date)) or any(_is_of(date, asked) for date in said)
            for asked in self.dates
        )


def _dates_in(text: str) -> dict[_Date, str]:
    dates: dict[_Date, str] = {}
    if not pattern(rf"\d|\b{MONTH}").search(text):
        return dates
    for match in pattern(DATE).finditer(text):
        # A date in figures may mean either of two days. One in words may lack its year.
        meanings = [_parts(iso) for iso in iso_dates(match[0], None)] or [
            ("", *_parts(iso)[1:]) for iso in iso_dates(f"{match[0]} {_ANY_YEAR}", None)
        ]
        dates |= dict.fromkeys(meanings, match[0])
    for match in pattern(_PART_OF_A_DATE).finditer(pattern(DATE).sub(" ", text)):
        year, month, name = match.groups("")
        dates[year, f"{MONTHS.index(name[:3].lower()) + 1:02}" if name else month, ""] = match[0]
    # "The March meeting of 2024" names one month, not every March and all of 2024.
    if len(dates) == 2 and not (month_only := min(dates))[0] and not (year_only := max(dates))[1]:
        return {(year_only[0], *month_only[1:]): f"{dates[month_only]} {dates[year_only]}"}
    return dates


def _parts(iso: str) -> _Date:
    return iso[:4], iso[5:7], iso[8:]


def _is_of(date: _Date, asked: _Date) -> bool:
    """Whether they agree as far as both go. A bare year is too vague for a month or a day."""
    shared = [a == b for a, b in zip(date, asked, strict=True) if a and b]
    return bool(shared) and all(shared) and bool(date[1] or not asked[1])


def _is_after(one: str, other: str) -> bool:
    return one > other and not one.startswith(other)
