"""The files that are generated from the contract are current."""

from pathlib import Path

import pytest

from editor_backend.reference import COMMAND, TYPES_FILE, page_types, reference_page


@pytest.mark.parametrize(
    ("path", "generate"), [("docs/reference.md", reference_page), (TYPES_FILE, page_types)]
)
def test_a_generated_file_is_not_stale(path, generate):
    file = Path(__file__).parent.parent / path
    assert file.read_text(encoding="utf-8") == generate(), f"Run `{COMMAND}`."
