"""Brings models and images into a project, and takes scenes out."""
