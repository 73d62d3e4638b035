"""Write one of Office's equations on a line."""

from readspan.formats.office import Element, M, W
from readspan.formats.raised import as_power


def equation_text(element: Element) -> str:
    def inner(name: str) -> str:
        return "".join(map(equation_text, element.iterfind(M + name)))

    def sign(name: str, default: str) -> str:
        setting = element.find(f"{element.tag}Pr/{M}{name}")
        return default if setting is None else str(setting.get(f"{M}val", ""))

    def scripts() -> str:
        below, above = inner("sub"), inner("sup")
        return f"_{_grouped(below)}" * bool(below) + as_power(above) * bool(above)

    match element.tag.removeprefix(M):
        case "t":
            return str(element.text or "")
        case "f":
            return f"{_grouped(inner('num'))}/{_grouped(inner('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return inner("e") + scripts()
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {inner('e')}"
        case "rad":
            return f"{as_power(inner('deg'))}√{_grouped(inner('e'))}"
        case "d":
            within = sign("sepChr", "|").join(map(equation_text, element.iterfind(f"{M}e")))
            return sign("begChr", "(") + within + sign("endChr", ")")
        case "func" | "eqArr" | "m" | "mr":
            return " ".join(filter(None, map(equation_text, element)))
    return "" if element.tag == f"{W}del" else "".join(map(equation_text, element))


def _grouped(text: str) -> str:
    return text if text.replace(".", "").isalnum() else f"({text})"
