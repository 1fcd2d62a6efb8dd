from contextlib import closing

import pytest

from tests.undeclared.surveyor import Surveyor


@pytest.fixture
def surveyor(github):
    with closing(Surveyor(github)) as made:
        yield made
