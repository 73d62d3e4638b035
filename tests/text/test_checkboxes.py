"""An option that was passed over is no answer, and a task that is still open is one."""

import pytest

from readspan.text.blocks import Context
from readspan.text.checkboxes import without_unticked


@pytest.mark.parametrize(
    "text",
    [
        "Action items:\n- [ ] Book the hall\n- [x] Send invitations",
        "Before the fete:\n[x] Order chairs\n[ ] Borrow a tent",
        "To do\n☐ Bunting\n☒ Raffle prizes",
        "Ann's list\n☑ Ring Tom\n☐ Sue to paint the sign",
    ],
)
def test_open_tasks_stay(text):
    assert without_unticked(Context(text)).text == text


def test_a_heading_above_the_passage_can_name_tasks():
    context = Context("☐ Bunting\n☒ Raffle prizes", headings=("Next steps",))
    assert without_unticked(context) == context


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Payment:\n- [ ] Cheque\n- [x] Card", "Card"),
        ("Payment:\n☐ Pay by cheque\n☒ Pay by card", "Pay by card"),
        ("Action (tick one):\n☐ Renew the lease\n☒ End the lease", "End the lease"),
        ("How often?\n[ ] Once a week\n[x] Twice a month", "Twice a month"),
    ],
)
def test_options_that_were_passed_over_go(text, left):
    _, *options = without_unticked(Context(text)).text.splitlines()
    assert "".join(options).strip(" -") == left
