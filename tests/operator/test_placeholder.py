import pytest

from conformance.errors import InfrastructureError
from conformance.operator.component import placeholder


def test_the_last_of_two_runs_removes_it(tmp_path):
    path = tmp_path / "certs/tls.crt"
    first, second = placeholder(path), placeholder(path)
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert path.is_file()
    assert not path.exists()


@pytest.mark.parametrize("written", ["before", "meanwhile"])
def test_a_users_file_is_kept(tmp_path, written):
    path = tmp_path / "tls.crt"
    if written == "before":
        path.write_text("mine")
    with placeholder(path):
        if written == "meanwhile":
            path.write_text("mine")
    assert path.read_text() == "mine"


def test_a_broken_link_is_not_followed(tmp_path):
    (tmp_path / "tls.crt").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InfrastructureError, match="broken link"), placeholder(tmp_path / "tls.crt"):
        pass
    assert not (tmp_path / "elsewhere").exists()
