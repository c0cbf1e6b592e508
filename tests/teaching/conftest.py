import pytest
from freezing.marking import copy_teaching
from papers import release


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A copy of teaching/ with all four weeks released."""
    copy_teaching(course := tmp_path_factory.mktemp("term") / "teaching")
    release(course)
    return course
