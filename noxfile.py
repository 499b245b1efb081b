"""Every check of the project. `scripts/test` runs the default ones."""

import json
import os
import shutil
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["lint", "types", "tests", "contracts(all)"]

ROOT = Path(__file__).parent
PLUGINS = sorted(f"plugins/{path.parent.name}" for path in ROOT.glob("plugins/*/pyproject.toml"))
EXTENSIONS = sorted(f"extensions/{path.name}" for path in ROOT.glob("extensions/*/"))
DISTRIBUTIONS = ["core", "contracts", *PLUGINS, *EXTENSIONS]
DJANGO = "5.2.20"
GO = "1.26.3"
OXLINT = "1.99.0"
# One more than the cores, since tests wait for other processes much of the time.
PARALLEL = (f"--numprocesses={min(os.cpu_count() + 1, 6)}", "--dist=worksteal")


def install(session, folders, *groups, compiled=True):
    project = nox.project.load_toml("pyproject.toml")
    session.install(
        *("--constraint", "constraints.txt", "--no-sources"),
        *["--compile-bytecode"] * compiled,
        *(part for folder in folders for part in ("--editable", folder)),
        *nox.project.dependency_groups(project, *groups),
    )


@nox.session
def lint(session):
    install(session, DISTRIBUTIONS, "lint", compiled=False)
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("lint-imports")
    pages = "extensions/dashboard/src"
    oxlint(session, "browser", pages)
    # Their plugins fill in these two names when they install a transport.
    oxlint(session, "node", f"--ignore-pattern={pages}", ".", given=["SETTINGS", "__SETTINGS__"])


def oxlint(session, environment, *arguments, given=()):
    """Lint the JavaScript of one environment. `npx` is the session's own, from PyPI."""
    config = {
        "env": {"builtin": True, environment: True},
        "globals": dict.fromkeys(given, "readonly"),
        # A loop that removes from a collection runs over a copy, which is no useless spread.
        "rules": {"no-undef": "error", "unicorn/no-useless-spread": "off"},
    }
    file = Path(session.create_tmp(), f"oxlint-{environment}.json")
    file.write_text(json.dumps(config))
    program = ("npx", "--yes", "--prefer-offline", f"oxlint@{OXLINT}")
    session.run(*program, f"--config={file}", "--deny-warnings", *arguments)


@nox.session
def types(session):
    install(session, DISTRIBUTIONS, "types", compiled=False)
    session.run("mypy", *(f"{folder}/src" for folder in [*DISTRIBUTIONS, "docs/example-plugin"]))


@nox.session
def tests(session):
    install(session, DISTRIBUTIONS, "test")
    session.run("pytest", *PARALLEL, "-m", "not slow", *(session.posargs or ["--authority"]))


@nox.session
def slow(session):
    """The tests that wait for timeouts, or start several backends."""
    install(session, DISTRIBUTIONS, "test")
    session.run("pytest", *PARALLEL, "-m", "slow", *session.posargs)


@nox.session
def docs(session):
    """Write the reference pages again, from the code."""
    install(session, DISTRIBUTIONS, compiled=False)
    session.run("python", "docs/reference.py")


@nox.session
def soak(session):
    """The fault tests at full length, and a store that grows for 20,000 turns."""
    install(session, DISTRIBUTIONS, "test")
    session.run("pytest", "--capture=no", "tests/soak", *session.posargs)


def path_with(session, package, program):
    """Give a PATH that holds a program from conda-forge."""
    folder = session.cache_dir.absolute() / package.replace("=", "-")
    if not (folder / "bin" / program).exists():
        create = ("micromamba", "create", "--yes", "--prefix", str(folder))
        session.run(*create, "--channel", "conda-forge", package, external=True)
    return {"PATH": os.pathsep.join([session.bin, str(folder / "bin"), os.environ["PATH"]])}


@nox.session
def team(session):
    """The team store on a real S3 server, SeaweedFS. Needs micromamba."""
    install(session, DISTRIBUTIONS, "test")
    environment = path_with(session, "seaweedfs", "weed")
    session.run("pytest", "tests/team", *session.posargs, env=environment)


@nox.session
def new_git(session):
    """The git runner and reftable repositories, with the newest git. Needs micromamba."""
    install(session, DISTRIBUTIONS, "test")
    environment = path_with(session, "git", "git")
    session.run("pytest", "tests/new_git", "tests/test_git.py", *session.posargs, env=environment)


@nox.session
@nox.parametrize("plugins", [[plugin] for plugin in PLUGINS] + [PLUGINS], ids=[*PLUGINS, "all"])
def contracts(session, plugins):
    """The authority map, on each plugin alone with the core, and on all together."""
    install(session, ["core", "contracts", *plugins], compiled=False)
    session.chdir(session.create_tmp())
    alone = ("-c", os.devnull, "--rootdir=.", "--noconftest")
    session.run("pytest", "-q", *alone, "--pyargs", "memorax_contracts")


@nox.session
def clients(session):
    """The real clients from npm, against a mock model. Needs Node.js."""
    install(session, DISTRIBUTIONS, "test")
    folder = session.cache_dir.absolute() / "clients"
    folder.mkdir(exist_ok=True)
    shutil.copy(ROOT / "tests/clients/package.json", folder)
    session.run("npm", "install", "--no-package-lock", "--prefix", str(folder), external=True)
    # DSH needs pinned overrides, which npm cannot resolve, and brings the Node.js that it needs.
    dsh = folder / "dsh"
    dsh.mkdir(exist_ok=True)
    shutil.copy(ROOT / "tests/clients/dsh/package.json", dsh)
    pnpm = ("npx", "--yes", "pnpm@10.34.10", "install", "--config.node-linker=hoisted")
    session.run(*pnpm, "--no-lockfile", "--dir", str(dsh), external=True)
    programs = (str(each / "node_modules/.bin") for each in (dsh, folder))
    path = os.pathsep.join([session.bin, *programs, os.environ["PATH"]])
    session.run("pytest", "tests/clients", *session.posargs, env={"PATH": path})


@nox.session
def browser(session):
    """The dashboard in a real browser. Needs `chromium` on the PATH."""
    install(session, DISTRIBUTIONS, "test", "browser")
    session.run("pytest", "tests/browser", *session.posargs)


@nox.session
def package(session):
    """Each way of installing, outside the checkout. Two of them install what is committed."""
    install(session, [], "test", "package")
    session.run("pytest", "tests/packaging", *session.posargs)


@nox.session
def platforms(session):
    """The pins resolve to wheels alone just where the installer says that they do."""
    session.install("--constraint", "constraints.txt", "pytest", "pytest-xdist", "uv")
    session.run("pytest", "--noconftest", "--numprocesses=8", "tests/platforms", *session.posargs)


@nox.session
def bench_code(session):
    """The code index against jedi and two compilers, and its speed. Needs npm and micromamba."""
    install(session, DISTRIBUTIONS, "bench-code")
    folder = session.cache_dir.absolute() / "django"
    if not (source := folder / f"django-{DJANGO}").exists():
        download = ("pip", "download", "--no-deps", "--no-binary=django", f"--dest={folder}")
        session.run("python", "-m", *download, f"django=={DJANGO}")
        shutil.unpack_archive(f"{source}.tar.gz", folder, filter="data")
    for benchmark in ("code_speed", "code_accuracy"):
        session.run("python", "-m", f"benchmarks.{benchmark}", str(source))
    environment = path_with(session, f"go-nocgo={GO}", "go")
    cache = str(session.cache_dir.absolute() / "code-uses")
    session.run("python", "-m", "benchmarks.code_uses", cache, env=environment)


@nox.session
def bench(session):
    """Recall quality, speed and size. Takes the folder of the benchmark sets."""
    # Not editable, since a bare start pays for each editable install and would flatter the ratios.
    session.install(
        *("--constraint", "constraints.txt", "--no-sources", "--compile-bytecode"),
        *("--reinstall-package", "memorax-core"),
        *("./core", *(f"./{plugin}" for plugin in (*PLUGINS, *EXTENSIONS))),
    )
    session.run("python", "-m", "benchmarks", *session.posargs)
