import pytest

from spml_explore.examples import make_social_log
from spml_explore.influence import find_topics


@pytest.fixture(scope="package")
def planted():
    return make_social_log(random_state=0)


@pytest.fixture(scope="package")
def planted_topics(planted):
    return find_topics(planted, n_topics=4, random_state=0)
