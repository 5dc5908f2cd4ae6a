"""What is imported is declared, so that no other package's choices can take it away."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
OURS = {"thinkmate_core", "thinkmate_functions", "thinkmate_ops", "tests", "benchmarks"}


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def pinned(file):
    return names(line for line in (ROOT / file).read_text().splitlines() if line[:1].isalpha())


DECLARED, DEVELOPING = (
    names(PROJECT["project"]["dependencies"]),
    names(PROJECT["dependency-groups"]["dev"]),
)
DEPLOYED = DECLARED & pinned("layers/requirements.txt")


@pytest.fixture(scope="module")
def providers():
    return {
        module: set(map(canonicalize_name, distributions))
        for module, distributions in packages_distributions().items()
    }


def imported(node):
    """The packages that are imported at run time, which `if TYPE_CHECKING` is not."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module.partition(".")[0]
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def imports_in(*folders):
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    modules = {module for file in files for module in imported(ast.parse(file.read_text()))}
    return modules - OURS - sys.stdlib_module_names


@pytest.mark.parametrize(
    ("folder", "declared"),
    [
        ("layers", DEPLOYED),
        ("functions", DEPLOYED),
        ("infra", DECLARED),
        ("tests", DECLARED | DEVELOPING),
    ],
)
def test_what_is_imported_is_declared(providers, folder, declared):
    modules = imports_in(folder)

    assert modules
    assert {module for module in modules if not providers.get(module, set()) & declared} == set()


def test_what_is_declared_is_pinned():
    assert pinned("requirements-dev.txt") >= DECLARED | DEVELOPING
