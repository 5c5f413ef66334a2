"""The three-way merge of two versions of a document."""
