"""Runs in Blender's Python: installs the add-on, and then runs the code that arrives on stdin."""

import ast
import importlib
import json
import os
import sys
import time
import traceback

# Blender prints a lot, so the answers get the real stdout to themselves.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

import bpy  # noqa: E402
import numpy as np  # noqa: E402
from mathutils import Vector  # noqa: E402

bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
session, links, panel = (
    importlib.import_module(f"bl_ext.user_default.editor_backend.blender.{name}")
    for name in ("session", "link", "panel")
)
ops = bpy.ops.editor_backend


def start_over():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.context.window_manager.editor_backend_token = ""


def connect(project):
    bpy.context.scene.editor_backend_project = project
    ops.connect()
    until(lambda: session.link.mirror.connected)


def frame(wait=0.0):
    """What a window does over and over: the timer, and then an update."""
    session.step(wait)
    bpy.context.view_layer.update()


def until(check):
    deadline = time.monotonic() + 30
    while frame(0.01) or not check():
        assert time.monotonic() < deadline, (
            session.why_disconnected,
            session.link and session.link.status,
        )


def rest():
    """The user does nothing, for long enough that whatever was noticed is sent."""
    bpy.context.view_layer.update()
    end = time.monotonic() + links.QUIET_SECONDS
    until(lambda: time.monotonic() > end)
    frame()
    assert session.link, session.why_disconnected
    return session.link.note


def named(name):
    return bpy.data.objects[name]


def names():
    return sorted(obj.name for obj in bpy.data.collections["editor-backend"].objects)


def select(*chosen):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj.name in chosen)
    bpy.context.view_layer.objects.active = named(chosen[0])


def refusal(operator, **properties):
    try:
        operator(**properties)
    except RuntimeError as error:
        return str(error)
    raise AssertionError("It was not refused.")


def forward(name):
    """Where a light or a camera looks."""
    return (named(name).matrix_world.to_3x3() @ Vector((0, 0, -1))).normalized()


def shader_input(name, socket):
    nodes = named(name).material_slots[0].material.node_tree.nodes
    return nodes["Principled BSDF"].inputs[socket]


def boxes():
    """By GUID, the least and the greatest corner of each subtree, in the engine's axes."""
    guids = {shown.uid: shown.row.get("guid") for shown in session.link.drawing.by_key.values()}
    corners = {}
    for obj in bpy.data.collections["editor-backend"].objects:
        if obj.type == "MESH" and not obj.hide_viewport:
            points = np.empty(len(obj.data.vertices) * 3, np.float32)
            obj.data.vertices.foreach_get("co", points)
            matrix = np.array(obj.matrix_world)
            points = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])[:, [0, 2, 1]]
            points *= 1, 1, -1
            while obj:
                corners.setdefault(guids[obj.session_uid], []).extend(
                    [points.min(0), points.max(0)]
                )
                obj = obj.parent
    return {guid: np.r_[np.min(own, 0), np.max(own, 0)].tolist() for guid, own in corners.items()}


def render(file, width, height):
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.view_settings.view_transform, scene.render.filepath = "Standard", file
    bpy.ops.render.render(write_still=True)


class Layout:
    """Stands in for a window's layout. It checks each button against its real operator."""

    def __init__(self):
        self.texts, self.layout = [], self

    def row(self, **_):
        return self

    column = separator = row

    def label(self, text, icon="NONE", translate=True):
        assert icon in bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items
        self.texts.append(text)

    def prop(self, owner, name):
        self.label(owner.bl_rna.properties[name].name)

    def menu(self, name, **look):
        assert hasattr(bpy.types, name)
        self.label(**look)

    def operator(self, name, **look):
        self.label(**{"text": getattr(ops, name.partition(".")[2]).get_rna_type().name} | look)
        return bpy.context.window_manager.operator_properties_last(name)


def drawn(cls):
    """The texts of a panel or a menu."""
    methods = {name: value for name, value in vars(cls).items() if callable(value)}
    holder = type("Holder", (Layout,), methods)()
    area = next(area for area in bpy.context.window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(area=area, region=area.regions[-1]):
        holder.draw(bpy.context)
    return holder.texts


def run(code):
    *statements, last = ast.parse(code).body
    is_value = isinstance(last, ast.Expr)
    body = ast.Module(statements if is_value else [*statements, last], [])
    exec(compile(body, "<test>", "exec"), globals())
    return (
        eval(compile(ast.Expression(last.value), "<test>", "eval"), globals()) if is_value else None
    )


for line in sys.stdin:
    code, given = json.loads(line)
    globals().update(given)
    try:
        answer = json.dumps([run(code), None], default=list)
    except Exception:
        answer = json.dumps([None, traceback.format_exc()])
    print(answer, file=answers, flush=True)
