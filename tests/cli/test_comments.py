"""Talking about a proposal from the terminal."""

from tests.support import set_trait


def test_a_thread_and_a_reason_are_written_and_read_as_plain_text(editor, run):
    editor.propose("Tall")
    editor.mutate([set_trait("Box", sy=3)], proposal="Tall")
    run("comment", "Tall", "--on", "Box", "-m", "Too \x1b[2Jtall.\nHalve it.")
    (asked,) = editor.comments("Tall")
    answer = editor.comment("Tall", "Why?", replyTo=asked.id)
    assert "1 open thread" in run("proposals").stdout
    editor.propose("Wide")
    run("comment", "Wide", "--resolve", asked.id, exits=1)
    run("comment", "Tall", "--resolve", asked.id)
    run("comment", "Tall", exits=2)
    run("reject", "Tall", "-m", "No room.")
    assert run("comments", "Tall").stdout.splitlines() == [
        f"{asked.id} cli, on Box (resolved)",
        "  Too \\x1b[2Jtall.",
        "  Halve it.",
        f"  {answer.id} robot",
        "    Why?",
        "Rejected by cli: No room.",
    ]
