"""A scene while it is being edited, and the checked steps that every edit is made of."""
