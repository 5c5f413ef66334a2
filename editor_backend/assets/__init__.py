"""Particle, animation, timeline, material and sprite animation documents. No I/O."""
