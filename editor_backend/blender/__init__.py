"""The Blender add-on. It runs in Blender's Python, from the zip that `setup blender` writes.

Its imports are relative, because Blender chooses the name of the package. Of the rest of
editor-backend it has only `affine` and `mirror_state`.
"""
