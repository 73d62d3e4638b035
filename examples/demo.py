"""Ask a few questions of two short texts, and of a folder."""

from pathlib import Path

from readspan import Documents, Reader

QUESTIONS = {
    "The Forth Bridge is a railway bridge west of Edinburgh. It was designed by John Fowler and "
    "Benjamin Baker, and opened in 1890. Building it took 54,000 tonnes of steel.": [
        "When did the bridge open?",
        "Who designed the bridge?",
        "How much steel did it take?",
        "Who is the mayor of Glasgow?",
    ],
    "Hi team, the planning meeting has moved to Thursday at 3 pm because the projector is broken. "
    "Please send your slides to Priya by Wednesday.": [
        "when is the planning meeting",
        "why has the meeting moved",
        "what does the projector cost",
    ],
}

reader = Reader.load()
for context, questions in QUESTIONS.items():
    print(f"\n{context}\n")
    for question in questions:
        answer = reader.answer(question, context)
        print(f"  {question:32}{answer.text or '(no answer)':36}{answer.score:.2f}")

print("\nThe folder examples/leases\n")
with Documents(Path(__file__).parent / "leases", reader) as leases:
    for question in ("Who services the boiler?", "Where is the spare key?", "Who won the cup?"):
        found = leases.answer(question)
        file = Path(found.file).name if found.file else ""
        print(f"  {question:32}{found.text or '(no answer)':36}{found.score:.2f}  {file}")
