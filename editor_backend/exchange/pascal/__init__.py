"""Exchanges scenes with Pascal, the open-source building editor."""
