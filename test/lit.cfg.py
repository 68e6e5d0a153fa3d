"""The lit configuration. Run a part with `tools/test PART`, or with `lit -v build/test/PART`.

A test is a .c, .cpp, .test or .py file with RUN lines, outside folders named Inputs. The lines run in bash, in a new
empty folder outside the repository. That folder is the test's project, so put the sources there: `cp %s .`,
`cp -r %S/Inputs/x/. .` or `split-file %s p && cd p`. %t is a free path beside it. FileCheck, not, count, split-file and
LLVM's other tools are on PATH.

Substitutions, beside lit's own:

    %tt                        the command
    %expect                    support/expect.py, which compares every host's findings with `// expect:` markers
    %expect_calls              the same with only the rules that judge calls
    %tidy19, %tidy22           that clang-tidy, loading its module
    %module19, %llvm19, ...    the module, and the bin folder of its LLVM
    %python                    an interpreter with tomllib, for test scripts
    %sys_python, %sys_flags    the system's Python, and the -I flags of its headers
    %py315, %py315_flags       Python 3.15 with pybind11, nanobind and Cython, and the -I flags of all their headers
    %py314t, %py314t_flags     free-threaded Python 3.14
    %tools                     the bin folder of the conda-forge environment "tools"; it is also last on PATH
    %cc, %cxx                  the compilers of this build
    %clang, %clangxx           Clang of the LLVM version that the command is built with
    %unit, %fuzz               the folders of the programs built from test/unit/*.c and test/fuzz/*.c
    %source, %build            the repository and the build folder
    %sarif_schema              the SARIF 2.1.0 schema, from ../shared/sarif or the TT_SARIF_SCHEMA variable

Features, for REQUIRES and UNSUPPORTED lines:

    py315, py314t, tools       the conda-forge environments; using the substitution implies the requirement
    nvim, pre-commit, ...      each program in PROGRAMS below
    other-libraries            the headers of abseil, Boost, GLib and Qt
    tidy19, tidy22             the module was built and its clang-tidy is installed; a sanitized build has none
    sarif-schema               the schema was found
    asan, fuzz                 the build has TT_SANITIZE or TT_FUZZ

With CI=true a test that lacks a feature fails, unless the feature is one of the last three.
"""

import hashlib
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import tempfile
from pathlib import Path

site.addsitedir(os.path.join(config.source, "test", "support"))
from suite_format import SuiteFormat

PROGRAMS = ["actionlint", "auditwheel", "bear", "cmake", "dot", "fish", "g++", "gcc", "git", "jsonschema", "man",
            "meson", "nvim", "pkg-config", "pre-commit", "strace", "vim", "zsh"]  # fmt: skip
CONTRACT = ["duringgc-misuse", "cleared-type", "missing-*", "ignored-result", "*-visit"]

source, build = Path(config.source), Path(config.build)
user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
environments = Path(os.environ.get("TT_ENVIRONMENTS") or user_cache / "traverse-tidy-dev")
system_python = shutil.which("python3", path="/usr/bin") or sys.executable
substitutions = {}
absent = {}  # Why each missing feature is missing.


def provide(feature, present, reason):
    if present:
        config.available_features.add(feature)
    else:
        absent[feature] = reason
    return present


def include_flags(python):
    script = source / "test" / "support" / "include_flags.py"
    return subprocess.check_output([python, "-I", script], text=True).strip()


def private_folder():
    """A folder for this build's tests with no project above it, as there is above the build folder."""
    digest = hashlib.sha256(bytes(build)).hexdigest()[:8]
    folder = Path(tempfile.gettempdir()).resolve() / f"traverse-tidy-test-{os.getuid()}-{digest}"
    folder.mkdir(exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        lit_config.fatal(f"{folder} belongs to another user; set TMPDIR")
    return folder


config.name = "traverse-tidy"
config.suffixes = [".c", ".cpp", ".test", ".py"]
config.excludes = ["Inputs", "support", "__pycache__", "lit.cfg.py"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(private_folder())

config.environment.update(
    PATH=os.pathsep.join(
        [config.llvm_tools, os.path.dirname(system_python), os.environ["PATH"], str(environments / "tools" / "bin")]
    ),
    XDG_CACHE_HOME=str(build / "test" / "cache"),
    CCACHE_DIR=os.environ.get("CCACHE_DIR", str(user_cache / "ccache")),
    LC_ALL="C.UTF-8",
    PYTHONDONTWRITEBYTECODE="1",
    GIT_CONFIG_GLOBAL=os.devnull,
    # A report must not pass for one of the command's own exit codes.
    ASAN_OPTIONS="exitcode=70",
    UBSAN_OPTIONS="print_stacktrace=1:exitcode=70",
)

for name in ("py315", "py314t", "tools"):
    python = environments / name / "bin" / "python"
    found = provide(name, python.exists(), "a conda-forge environment; tools/test creates it if micromamba is on PATH")
    if name != "tools":
        substitutions[name] = python
        substitutions[f"{name}_flags"] = include_flags(python) if found else ""
for name in PROGRAMS:
    found = shutil.which(name, path=config.environment["PATH"])
    provide(name, found, "a program; tools/test installs it from Debian or, if micromamba is on PATH, from conda-forge")
HEADERS = ["absl/synchronization/mutex.h", "boost/thread/mutex.hpp", "glib-2.0/glib.h", "*/qt5/QtCore/QMutex"]
provide(
    "other-libraries",
    all(any(Path("/usr/include").glob(each)) for each in HEADERS),
    "headers; tools/test installs them",
)
schema = Path(os.environ.get("TT_SARIF_SCHEMA") or source.parent / "shared" / "sarif" / "sarif-schema-2.1.0.json")
provide("sarif-schema", schema.exists(), "the SARIF 2.1.0 schema; name its file in TT_SARIF_SCHEMA")
provide("asan", config.sanitize, "a build with -DTT_SANITIZE=ON")
provide("fuzz", config.fuzz, "a build with -DTT_FUZZ=ON")

modules = {}  # For each LLVM version, its clang-tidy and our module.
for version, folder in config.tidy_modules.items():
    if Path(folder, "clang-tidy").exists():
        modules[version] = (Path(folder, "clang-tidy"), build / "lib" / f"traverse-tidy-{version}.so")
for version in ("19", "22"):
    provide(f"tidy{version}", version in modules, f"clang-tidy {version} and its module; tools/test builds it")
    program, module = modules.get(version, (Path("clang-tidy"), Path()))
    substitutions[f"tidy{version}"] = shlex.join([str(program), f"--load={module}"])
    substitutions[f"llvm{version}"] = program.parent
    substitutions[f"module{version}"] = module
expect = [sys.executable, source / "test" / "support" / "expect.py", "--tool", build / "bin" / "traverse-tidy"]
for program, module in modules.values():
    expect += ["--tidy", program, module]

substitutions.update(
    expect=shlex.join(map(str, expect)),
    expect_calls=shlex.join([*map(str, expect), "--checks=" + ",".join(f"-traverse-{rule}" for rule in CONTRACT)]),
    tt=build / "bin" / "traverse-tidy",
    python=Path(sys.executable),
    sys_python=Path(system_python),
    sys_flags=include_flags(system_python),
    tools=environments / "tools" / "bin",
    cc=Path(config.cc),
    cxx=Path(config.cxx),
    clang=Path(config.llvm_tools, "clang"),
    clangxx=Path(config.llvm_tools, "clang++"),
    unit=build / "test" / "bin" / "unit",
    fuzz=build / "test" / "bin" / "fuzz",
    source=source,
    build=build,
    sarif_schema=schema,
)
for name, value in substitutions.items():
    config.substitutions.append(
        (rf"%{re.escape(name)}\b", shlex.quote(str(value)) if isinstance(value, Path) else value)
    )

optional = {"sarif-schema", "asan", "fuzz", *(("tidy19", "tidy22") if config.sanitize else ())}
config.test_format = SuiteFormat(absent, optional, skips_fail=os.environ.get("CI") == "true")
