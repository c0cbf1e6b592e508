"""The command that runs a paper confined: by bubblewrap, or else by Docker or Podman."""

import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import requires, version
from pathlib import Path

import ecm_lite
from ecm_lite.datasets import SHIPPED
from marking.store import HERE, digest

WORKER, PACKAGE = Path(__file__).with_name("worker.py"), Path(ecm_lite.__file__).parent
# All that a paper can read, besides Python and the system's programs
SHOWN = {WORKER: "/ecm/worker.py", PACKAGE: "/ecm/ecm_lite", SHIPPED / "data": "/ecm/data"}
SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
NO_SANDBOX = """Students' code runs only in a sandbox, and none works here. {}
On Linux, install bubblewrap: `sudo apt install bubblewrap`, or `conda install bubblewrap`.
Elsewhere, install Docker or Podman, and start it.
--unconfined runs the code with your permissions, so use it only on a machine that holds nothing."""


def command(is_confined: bool = True) -> list[str]:
    """Give the command that starts a worker."""
    if not is_confined and not hasattr(os, "fork"):
        raise SystemExit("On Windows, use Docker, Podman or WSL.")
    if not is_confined:
        return [sys.executable, str(WORKER)]
    complaints = []
    for name in ("bwrap", "docker", "podman"):
        if program := shutil.which(name):
            trial = [*_bubblewrap(program), "true"] if name == "bwrap" else [program, "info"]
            result = subprocess.run(trial, capture_output=True, text=True, check=False)
            if result.returncode == 0 and name == "bwrap":
                return [*_bubblewrap(program), sys.executable, SHOWN[WORKER]]
            if result.returncode == 0:
                return _container(program)
            complaints.append(f"{name} says: {result.stderr.strip()[:200]}")
    raise SystemExit(NO_SANDBOX.format(" ".join(complaints)))


def _bubblewrap(program: str) -> list[str]:
    words = [program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    link = Path(sys.executable).readlink() if Path(sys.executable).is_symlink() else ""
    python = [sys.prefix, sys.base_prefix, *(map(str, Path(link).parents[1:2]) if link else [])]
    folders = [each for each in SYSTEM + python if Path(each).is_absolute() and each != "/"]
    for folder in folders:
        words += ["--ro-bind-try", folder, folder]
    # The course may be inside one of those. And to list the fonts takes matplotlib seconds.
    for hidden in (HERE, Path("/usr/share/fonts")):
        if hidden.exists() and any(map(hidden.is_relative_to, folders)):
            words += ["--tmpfs", str(hidden)]
    for source, target in SHOWN.items():
        words += ["--ro-bind", str(source), target]
    return [*words, "--chdir", "/tmp", "--setenv", "HOME", "/tmp"]


def _container(program: str) -> list[str]:
    """Build an image with our very versions of the libraries, so that the numbers agree."""
    names = [re.split(r"[^\w-]", each)[0] for each in requires("ecm-lite") or []]
    pins = " ".join(f"{name}=={version(name)}" for name in names)
    recipe = "FROM docker.io/library/python:{}.{}-slim\n".format(*sys.version_info)
    recipe += f"RUN pip install --no-cache-dir {pins}\n"
    image = f"ecm-lite-marking:{digest(recipe)}"
    build = [program, "build", "--quiet", "--tag", image, "-"]
    if subprocess.run(build, input=recipe, text=True, check=False).returncode:
        raise SystemExit(
            "The image for marking could not be built. The first build needs a network."
        )
    words = [program, "run", "--rm", "--interactive", "--network=none", "--read-only"]
    words += ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--pids-limit=200"]
    words += ["--memory=5g", "--tmpfs=/tmp", "--workdir=/tmp", "--env=HOME=/tmp"]
    words += [f"--env={name}={value}" for name, value in ENVIRONMENT.items()]
    words += [f"--volume={source}:{target}:ro" for source, target in SHOWN.items()]
    return [*words, image, "python", SHOWN[WORKER]]


def environment(words: list[str], home: str) -> dict[str, str]:
    """Give a command's variables. A container's client needs ours, and passes none on."""
    if words[1] == "run":
        return dict(os.environ)
    own = {"PYTHONPATH": str(PACKAGE.parent)} if words[0] == sys.executable else {}
    # The judge and the paper must do their arithmetic alike.
    own |= {name: os.environ[name] for name in ["OPENBLAS_CORETYPE"] if name in os.environ}
    return ENVIRONMENT | {"HOME": home, "PATH": os.defpath} | own
