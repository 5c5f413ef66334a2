"""`report`: a branch's changes as two pages for a pull request."""
