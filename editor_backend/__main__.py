"""`python -m editor_backend` is the `editor-backend` command."""

from editor_backend.cli import main

main()
