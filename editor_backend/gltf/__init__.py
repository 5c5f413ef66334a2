"""The glTF format: reading it, naming its pieces as the engine does, and writing it."""
