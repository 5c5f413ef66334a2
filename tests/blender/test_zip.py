"""`setup blender`, as far as it can be judged without Blender."""

import io
import subprocess
import tomllib
from zipfile import ZipFile

from tests.projects import COMMAND


def test_the_zip_lands_in_the_current_folder_and_suits_any_system(tmp_path):
    subprocess.run([*COMMAND, "setup", "blender"], cwd=tmp_path, check=True, capture_output=True)
    (file,) = tmp_path.iterdir()
    with ZipFile(file) as extension:
        manifest = tomllib.loads(extension.read("blender_manifest.toml").decode())
        (wheel,) = manifest["wheels"]
        library = ZipFile(io.BytesIO(extension.read(wheel.removeprefix("./")))).namelist()
    assert (file.name, manifest["blender_version_min"]) == ("editor-backend-blender.zip", "4.2.0")
    assert "websockets/sync/client.py" in library
    others = {name.rpartition("/")[2] for name in library if not name.endswith(".py")}
    assert others == {"LICENSE", "METADATA", "RECORD", "WHEEL"}
