"""A local daemon through which agents, scripts and people edit the same 3D scene.

The public Python surface is `editor_backend.client` and `editor_backend.mirror`.
"""

__version__ = "0.1.0"
