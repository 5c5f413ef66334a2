"""A program other than the page that answers `capture-view`."""

from concurrent.futures import ThreadPoolExecutor

from tests.support import write
from tests.watching import watching


def test_an_image_alone_is_taken_only_for_a_plain_view(root, serve):
    write(root / "editor.toml", b'browser = "no-such-browser"\n')
    daemon = serve()
    with watching(daemon, resolved=1, capture=1) as viewer, ThreadPoolExecutor() as pool:

        def answered(**params):
            call = pool.submit(daemon.act, "capture-view", **params)
            asked = viewer.next_of("capture")
            viewer.send(type="captured", id=asked["id"], image="AAAA")
            return asked, call.result()

        asked, reply = answered(focus="Table")
        assert (asked["focus"], reply["image"], reply["notDrawn"]) == ("g-table", "AAAA", None)
        asked, reply = answered(hide=["Chair"])
        assert (asked["hide"], reply["code"]) == (["g-chair"], "no_viewer")
