import pytest

from tests.release.releases import RELEASES


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of each recorded release in turn."""
    return request.param
