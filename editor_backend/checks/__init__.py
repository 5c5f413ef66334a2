"""Advice on a scene: what is valid, but probably not what was meant."""
