"""How dates, amounts, lengths of time and addresses are written.

The patterns are kept as strings, in verbose form. `pattern` compiles each when it is first needed,
since most answers are nowhere near a number.
"""

import re
from functools import cache


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE | re.IGNORECASE)


# A space within a line, or a mark that sets the direction of writing.
SPACE = r"[\ \xa0\u2009\u202f\u200e\u200f\u061c]"
_GAP, _BREAK = rf"{SPACE}{{0,3}}", r"\s{1,3}"  # Only words may be split over two lines.
DASH = r"[-‐‑‒–—−]"
_MINUS = r"[-‐‑‒–−]"
_WORD_ENDS = r"(?![^\W\d])"
_TO = rf"{_GAP}(?:{DASH}{{1,2}}|~){_GAP}|[\s-]{{1,3}}(?:to|through|thru|until|till)[\s-]{{1,3}}"

# Numbers

_TEENS = r"(?:thir|four|fif|six|seven|eigh|nine)teen"
_TENS = r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_SMALL = (
    rf"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|{_TEENS}|{_TENS})\b"
)
_LARGE = r"(?:hundred|thousand|[mb]illion)\b"
_SPELLED = rf"""{_SMALL}
    (?: (?:[\s-]{{1,3}} | (?<=red|and|ion),?\ (?:and\ )? | \ point\ ) (?:{_SMALL}|{_LARGE})
        (?![\s-]half) ){{0,16}}"""
NUMERAL = rf"\d|[¼-¾⅐-⅞]|\b(?:{_SMALL}|{_LARGE})"
# Any run of digits and separators. Whether they make a number is settled when it is parsed.
_FIGURE = rf"""(?: \d{{1,3}} (?:{SPACE}\d\d(?={SPACE}\d{{3}}\b))? (?:{SPACE}\d{{3}}(?![\d/]))+
                 | \d+ | (?<![\w.,])\.\d+ ) (?: [.,'’٫٬·]\d+ )*"""
_FRACTION = r"""[¼-¾⅐-⅞] | \d\d?[/⁄](?:100|\d\d?)(?![/.,]?\d) | [¹²³⁴-⁹]⁄[₁-₉]
    | (?:a|one|two|three)[\s-](?:half|thirds?|quarters?)\b"""
SCALES = {
    name: factor
    for factor, names in {
        12: "dozen",
        100: "hundred",
        10**3: "thousand k",
        10**5: "lakh lakhs lac lacs l",
        10**6: "million millions m mm mn mln mio",
        10**7: "crore crores",
        10**9: "billion billions b bn bil bln mrd",
        10**12: "trillion trillions t tn trn",
    }.items()
    for name in names.split()
}
# Those that are not in `SCALES` are unsure, and have no value: "mil" is a thousand in Spanish.
_SCALE_WORD = r"""(?: dozen|hundred|thousand|lakhs?|lacs?|crores?|[a-z]{1,6}illi[oa][a-z]{1,5}
    | [mbt]n|[mb]ln|trn|bil|grand | (?:[mb]io|mrd|mld|tsd|mill?)(?:\.(?=\s?[€$£]))?
    | [\u0400-\u1fff]{1,12} )"""

# Units of time, the smallest first

UNITS = ("second", "minute", "hour", "day", "week", "fortnight", "month", "year", "decade")
_UNIT_NAMES = {unit: unit for unit in UNITS} | {
    "sec": "second",
    "min": "minute",
    "h": "hour",
    "hr": "hour",
    "wk": "week",
    "mo": "month",
    "mth": "month",
    "yr": "year",
}
UNIT = rf"(?:{'|'.join(_UNIT_NAMES)})s?{_WORD_ENDS}"

# Currencies

_CODE = (
    "(?-i:AED|ARS|AUD|BDT|BGN|BHD|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|GHS|HKD|HUF|IDR|ILS"
    "|INR|ISK|JOD|JPY|KES|KRW|KWD|LKR|MAD|MXN|MYR|NGN|NOK|NZD|OMR|PEN|PHP|PKR|PLN|QAR|RMB|RON|RSD"
    "|RUB|SAR|SEK|SGD|THB|TND|TRY|TWD|TZS|UAH|UGX|USD|VND|XAF|XOF|ZAR|usd|eur|gbp|chf)"
)
CODE = rf"(?<![^\W\d]){_CODE}{_WORD_ENDS}"
SYMBOL = r"[$£¥\u20a0-\u20c0৳฿＄￥]"  # The range has the euro, the rupee and many others.
CURRENCY = f"{SYMBOL}|{CODE}"
_BEFORE = rf"""{CODE} (?:{_GAP}{SYMBOL})?
    | (?:\b(?-i:[A-Z]{{1,3}}|U\.S\.|US\ ))? {SYMBOL} (?-i:[A-Z]{{2,3}})?
    | \b(?-i:Rs|Rp|RM|S?Fr|[kK]r){_WORD_ENDS}\.?"""
_AFTER = rf"""{_CODE}\b | (?-i:kr|zł|Kč|Ft|lei)\b
    | (?-i:[A-Z]{{1,2}})? {SYMBOL} (?: {_GAP}{CODE} | {SPACE}?(?-i:US|CA|AU|GB)\b )?"""
CURRENCY_NAME = (
    r"(?:dollar|euro|franc|rupee|peso)s? | pounds?(?:\ sterling)? | yen|yuan|rand|kron[oe]r"
)
_NAMED = rf"(?: (?-i:[A-Z][A-Za-z.]{{1,11}})\s ){{0,2}} (?:{CURRENCY_NAME})\b"

# An amount, piece by piece. A dash that touches a word or a number before it is no minus.

_SIGN = rf"""(?P<minus> (?<![\w)%.,]|{DASH}|{SYMBOL}){_MINUS}[\u200e\u200f]? | −\ | \bminus\  )
    | (?<![\w)%])\+"""
_OF_A = rf"(?:\ of)?\ an?(?=\ (?:{_SCALE_WORD}|{UNIT}))"
_A_HUNDRED = rf"a(?=\ (?:{_LARGE}|dozen)) (?:\ {_LARGE}(?:\ (?:and\ )?{_SPELLED})?)?"
_NUMBER = rf"""(?P<lone_fraction> (?<![\w/])(?:{_FRACTION}) | \bhalf(?={_OF_A}) ) (?:{_OF_A})?
    | \b(?P<article>an?) (?=\ (?!sec)(?:(?:calendar|full|business|working)\ )?{UNIT})
    | (?: (?P<figure>{_FIGURE}) (?: \ ?\((?P<in_words>{_SPELLED})\) )?
        | \b(?P<words>{_SPELLED}|{_A_HUNDRED}) )
      (?: (?:\ and\ |{SPACE}|-)? (?P<fraction>{_FRACTION}) )?
      (?(words) (?: \s{{0,3}}\((?P<in_figures>{_FIGURE})\) )? )"""
# A letter is a scale only beside a currency, but for a "k", "M" or "B" that touches the number.
_SCALE = rf"""(?: [\s-]?{_SCALE_WORD}{_WORD_ENDS} ){{1,2}}
    | (?(before) {SPACE}? (?:mm|mi|bi|tri|[kmbt]|(?-i:L)) (?![\w&]|[-.'][a-z])
      | (?: {SPACE}? (?:(?-i:mm|MM)|[kmb]) (?={_GAP}(?:{_CODE}|{SYMBOL}|{_NAMED}))
          | (?:k|(?-i:[MB]))\b ) )"""
# A currency between two figures goes with the second, unless the first looks like money: it has
# decimals or groups, or the symbol touches it.
_IS_NOT_THE_NEXT_ONE_S = rf"""(?!{SPACE}?\d) | (?(before)(?!)) (?={SPACE})
    (?: (?<=[.,]\d\d..) | (?<=[.,]\d\d....) | (?<=\D\d{{3}}..) | (?<=\D\d{{3}}....)
      | (?<=\d{SYMBOL}) )"""
_LEDGER_SIGN = rf"""{SPACE}? (?P<ledger>(?-i:CR|DR|Cr|cr|Dr(?!\.?\ [A-Z])))\b
    | (?P<last_minus> (?<=[.,]\d\d) {_MINUS} (?![\w(]|{DASH}|\ ?(?:\d|{SYMBOL}))
                    | (?<=\d|{SYMBOL}) {_MINUS} (?=[.;)\t\n]|\ \||\Z) )"""
# Rules out most places quickly. An amount begins with no letter but that of a short word in
# capitals, such as a currency's code, or of one of these words.
_MAY_BEGIN = rf"""(?!(?<=[a-z])[a-z]) (?![\s,;:()])
    (?= [^a-z] | (?-i:[A-Z])[a-z]{{0,2}}(?![a-z]) | an?\b|minus|half|usd|eur|gbp|chf|kr
      | (?=[efnostz]){_SMALL} )"""
AMOUNT = rf"""{_MAY_BEGIN} (?:{_SIGN})?
    (?: (?P<before>{_BEFORE}) {_GAP} (?P<inner_minus>{_MINUS}{_GAP})? (?P<bracket>\()? )?
    (?:{_NUMBER})
    (?P<raised> [.,]?[⁰¹²³⁴-⁹]{{2}}(?!\w) )?
    (?P<power> \ ?[x×]\ ?10[⁻⁰¹²³⁴-⁹^]+\d* )?
    (?: [.,]{DASH}{{1,2}}(?!\w) | (?<=\d)/- )?  # "50,-" says that there are no cents.
    (?P<scale>{_SCALE})?
    (?(bracket)\))
    (?: (?P<percent> {SPACE}?% | \sper\ ?cent\b )
      | (?: {_GAP} (?P<after>{_AFTER}) (?:{_IS_NOT_THE_NEXT_ONE_S})
          | \s?(?P<named>{_NAMED}) | \ \((?P<aside>{CODE})\) )
        (?: ,?\ (?:and\ )? (?P<cents>\d\d?|{_SPELLED}) \ (?:cents?|pence)\b )?
      | (?P<small_change> \ ?¢ | (?-i:p)\b | \ (?:cents?|pence)\b ) )?
    (?:{_LEDGER_SIGN})?
"""
RANGE_JOINT = rf"{_TO}|\ or\ |\ ?(?:±|\+/-)\ ?"

PERIOD = rf"""(?P<or_more>\+)? [\s-]{{0,3}} (?:(?:calendar|full|consecutive|clear)\s)?
    (?P<business>(?:business|working)\s)? (?P<unit>{UNIT}) (?P<half>\ and\ a\ half\b)?"""


def unit_of(period: re.Match[str]) -> str:
    return _UNIT_NAMES[period["unit"].lower().removesuffix("s")]


# Dates

MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)(?![^\W\d])"
)
_ORDINAL = rf"""(?:(?:twenty|thirty)[\s-])?
    (?: first|second|third
      | (?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|{_TEENS}|twentie|thirtie)th )"""
_DAY = rf"(?: [0-3]?\d(?:\ ?(?:st|nd|rd|th))?(?!\w|[:,.]\d\d\d?\b) | {_ORDINAL}\b )"
# Two digits after a month are its year, unless they begin a time or count something.
_YEAR = r"""(?: \.?(?:\s{0,2},)?\s{0,3} \d{4}(?!\d|[.,]\d{3}) | ,?\ ['’]\d\d\b
    | (?: (?<=\b[a-z]{3})(?<!may)\.?\ \d\d | (?:(?<=\d),|(?<=[a-z]))\ \d\d(?!\ [a-z]) )
      (?![\w%]|[-–:.,/]\d|\ [ap]\.?m\b) )"""
_OTHER_DAY = rf"(?:{_TO}|\ (?:and|or|&)\ |/)(?:the\ )?"
# `first` and `last` are the other end of a range that names its month or year only once.
DATE = rf"""\b(?=[\dadefjmnost])(?=\d|{MONTH}|{_ORDINAL})(?<!\d[.,:/])(?<!{SYMBOL})
    (?: (?P<figures> \d{{4}} (?P<mark>[-/.]|\.\ ) \d\d? (?P=mark) \d\d?(?!\d)
                   | \d\d? (?P<sign>[-/.‐‑–]) \d\d? (?P=sign) (?:\d{{4}}|\d\d)(?!\d)
                   | \d\d? (?P<spaced>\.\ |\ /\ ) \d\d? (?P=spaced) \d{{4}}\b
                   | (?:0\d|1[0-2])/(?:19|20)\d\d\b )
      | (?P<first> (?!\d+[-/]{MONTH}) (?:{_DAY}\.?|{MONTH}) {_OTHER_DAY}
                 | (?:{_DAY}\ {MONTH}|{MONTH}\.?\ {_DAY}|\d\d?[./]\d\d?\.?)
                   (?:{_TO}|\ and\ (?=\w+\ \w+,?\ \d{{4}})) )?
        (?: (?:\d{{4}}|\d\d?) (?P<joint>[-/.]?) {MONTH} (?P=joint) (?:\d{{4}}|\d\d?)\b
          | {MONTH} [-/] \d\d? [-/] (?:\d{{4}}|\d\d)\b
          | {_DAY} \.? (?:{_BREAK}(?:(?:day{_BREAK})?of{_BREAK})?|-)
            (?!(?-i:may)\ [a-z]) {MONTH} {_YEAR}?
          | \d{{4}}\ {MONTH}\ {_DAY}(?!,?\ \d{{4}})
          | {MONTH} \.? {_BREAK} (?:the\ )? (?:{_DAY}|\d\d?(?=,\d{{4}}))
            (?P<last> {_OTHER_DAY}{_DAY}(?!\ {MONTH}) )? {_YEAR}?
          | {MONTH} (?: (?:\.?,?{_BREAK}(?:of\ )?|[-/])\d{{4}}\b | \ ['’]\d\d\b | -\d\d\b )
          | (?(first) \d\d?[./]\d\d?[./](?:\d{{4}}|\d\d)\b | (?!) ) ) )
"""

_SHORT_WORD = "(?:of|and|to|the|or|in|on|at|by|for|is|was|are|be|as|it|its|has|had|but|not)"
# Between them, these two have every word of an amount, a length of time and a date, but for the
# capitalised name of a currency's country. No value begins or ends with one of the second kind.
VALUE_WORD = rf"""(?: {_SMALL}|{_SCALE_WORD}|{UNIT}|{MONTH}|{_ORDINAL}|{_NAMED}
    | half|thirds|quarters?|minus|(?:per)?cents?|pence|sterling | an? | (?-i:[A-Z]{{1,3}})
    | (?!{_SHORT_WORD}\b)[a-z]{{1,3}} )"""
JOINING_WORD = r"""(?: of|and|to|the|or|through|thru|until|till|plus|per|point
    | calendar|full|consecutive|clear|business|working )"""

# Addresses

EMAIL = r"\b[\w.%+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
_SITE = r"(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|gov|edu|io|uk|dev)\b"
URL = rf"""\b(?:[a-z]{{2,8}}://|www\.|{_SITE}(?=/))
    (?:[^\s<>"'`()\[\]]|\([^\s()]*\))*(?:[\w/=\#-]|\([^\s()]*\))
    | (?<![\w@.-]){_SITE}(?!@)"""
