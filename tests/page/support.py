"""A tab on the page, driven as a person would, and ways to read pictures."""

import base64
import io

from PIL import Image
from playwright.sync_api import expect

from tests.support import eventually

RED, GREEN = 0xFF0000, 0x00FF00

DROP = """([files, [clientX, clientY]]) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(text), (it) => it.charCodeAt())], name));
  }
  const init = { dataTransfer, clientX, clientY, bubbles: true, cancelable: true };
  document.elementFromPoint(clientX, clientY).dispatchEvent(new DragEvent("drop", init));
}"""


class Tab:
    def __init__(self, page, daemon, query=""):
        self.page = page
        page.goto(daemon.url + query)
        self.viewport = page.get_by_role("region", name="Viewport")
        expect(page.get_by_text("Live", exact=True)).to_be_visible()

    def row(self, name):
        return self.page.get_by_role("treeitem", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def select(self, name, *more):
        self.row(name).click()
        expect(self.field("Name")).to_have_value(name)
        for other in more:
            self.row(other).click(modifiers=["ControlOrMeta"])

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def choose(self, menu, item):
        self.button(menu).click()
        self.item(item).click()

    def item(self, name):
        return self.page.get_by_role("menuitem", name=name, exact=True)

    def text(self, words):
        return self.page.get_by_text(words)

    def answer(self, label):
        self.page.get_by_role("dialog").get_by_role("button", name=label, exact=True).click()

    def document(self, name):
        return self.page.get_by_role("tablist", name="Documents").get_by_role("tab", name=name)

    def names(self):
        return self.page.get_by_role("treeitem").all_inner_texts()

    def panel(self, name):
        self.page.get_by_role("tablist", name="Panels").get_by_role("tab", name=name).click()
        return self.page.get_by_role("tabpanel", name=name)

    def centre(self):
        """Of the viewport, once it has drawn what it was last asked to."""
        self.page.evaluate(
            "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )
        return middle(self.viewport)

    def drag(self, start, right, down, release=True):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + right, start[1] + down, steps=4)
        if release:
            self.page.mouse.up()

    def drag_onto(self, tile, at):
        tile.hover()
        self.page.mouse.down()
        self.page.mouse.move(*at, steps=3)
        self.page.mouse.up()

    def drop_files(self, files, at=(20, 20)):
        """`files` are contents by name."""
        encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
        self.page.evaluate(DROP, [encoded, at])

    def picture(self):
        self.centre()
        return Image.open(io.BytesIO(self.viewport.screenshot())).convert("RGB")

    def still_picture(self):
        return eventually(lambda: (first := self.picture()) == self.picture() and first, 60)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def capture(daemon, **params):
    reply = daemon.act("capture-view", **{"width": 160, "height": 120, **params}).ok()
    return Image.open(io.BytesIO(base64.b64decode(reply["image"]))).convert("RGB")


def share(picture, color, purity=2):
    """The part of `picture` that is plainly RED, or plainly GREEN, however it is lit."""
    channel = (RED, GREEN).index(color)
    pixels = picture.width * picture.height
    strong = (
        count
        for count, rgb in picture.getcolors(pixels)
        if rgb[channel] > 80 and rgb[channel] > purity * (sum(rgb) - rgb[channel])
    )
    return sum(strong) / pixels
