import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.authority"]
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The real model, in the standard cache."""
    from memorax.embedding.model_files import fetch_model
    from memorax.settings.home import Home

    fetch_model(Home(str(tmp_path_factory.mktemp("model"))))


def _product(folder):
    from tests.support.product import Product, eventually

    product = Product(folder)
    yield product
    product.run("stop", cwd=folder)
    eventually(lambda: not product.backends())


@pytest.fixture(scope="session")
def running(model, tmp_path_factory):
    for product in _product(tmp_path_factory.mktemp("user")):
        product.run("start")
        yield product


@pytest.fixture
def repo(tmp_path):
    from tests.support.repository import Repo

    return Repo.create(tmp_path / "project")


@pytest.fixture
def memorax(running, repo):
    """A backend that tests share, in a repository of this test's own."""
    running.cwd = repo.path
    yield running
    running.configure("")


@pytest.fixture
def fresh(model, tmp_path_factory, repo):
    """A home that MemoraX has never run in."""
    for product in _product(tmp_path_factory.mktemp("user")):
        product.cwd = repo.path
        yield product
