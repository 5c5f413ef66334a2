"""The generated reference page is current."""

from pathlib import Path

from editor_backend.reference import COMMAND, reference_page


def test_the_reference_page_is_not_stale():
    page = Path(__file__).parent.parent / "docs" / "reference.md"
    assert page.read_text(encoding="utf-8") == reference_page(), f"Run `{COMMAND}`."
