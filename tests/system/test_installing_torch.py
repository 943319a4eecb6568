"""`make` takes torch's CPU build, against stand-ins for pip's usual index and PyTorch's own."""

import os
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
VERSION = (ROOT / "constraints.txt").read_text().split("==")[-1].strip()

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a CUDA build to avoid")


def publish(index, version):
    (index / "torch").mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(index / "torch" / f"torch-{version}-py3-none-any.whl", "w") as wheel:
        about = f"torch-{version}.dist-info"
        wheel.writestr("torch.py", f"print('{version} from {index.name}')")
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")


@pytest.fixture
def address(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("source", ["usual", "pytorch"])
def test_the_cpu_build_is_taken_from_pip_if_it_has_one_and_otherwise_from_pytorch(tmp_path, address, source):
    publish(tmp_path / "usual", VERSION)
    for index in {source, "pytorch"}:
        publish(tmp_path / index, f"{VERSION}+cpu")
    for name in ("Makefile", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    env = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": f"{address}/usual"}
    make = ["make", ".venv/torch", f"PYTHON={sys.executable}", f"TORCH_INDEX={address}/pytorch"]
    subprocess.run(make, cwd=tmp_path, env=env | {"PIP_NO_CACHE_DIR": "1"}, check=True)
    said = subprocess.check_output([tmp_path / ".venv/bin/python", "-P", "-c", "import torch"], text=True)
    assert said == f"{VERSION}+cpu from {source}\n"
