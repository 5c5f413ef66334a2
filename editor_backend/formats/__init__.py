"""Codecs: between a file's exact bytes and the content that is edited."""
