"""The one three-way merge: for outside changes, git, accepting, reverting and importing again.

`merge` has the entry points. It combines each entity (`entities`, `fields`, `placement`) into a
`Mix`, which `repair` then holds to the laws of a scene, and `numbering` gives ids of its own.
"""
