import pytest

from conformance.errors import InputError
from conformance.spec.model import read_documents

LONG = "x" * 50_000
DOUBLING = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 13))


def read(folder, text):
    (folder / "file.yaml").write_text(text)
    return read_documents(folder / "file.yaml")


@pytest.mark.parametrize(
    "text",
    [
        f"a: &a {LONG}\nb: [{'*a, ' * 100}]",
        f"a: &a {LONG}\nb: [{'{*a : 1}, ' * 100}]",
        f"---\na: &a {LONG}\nb: [{'*a, ' * 20}]\n" * 3,
        f"---\n{DOUBLING}" * 10,
    ],
    ids=["values", "keys", "text over documents", "values over documents"],
)
def test_a_small_file_cannot_expand_without_bound(tmp_path, text):
    with pytest.raises(InputError, match=r"file\.yaml:\d+: .* once aliases are expanded"):
        read(tmp_path, text)


def test_a_long_text_can_be_repeated_a_few_times(tmp_path):
    assert read(tmp_path, f"a: &a {LONG}\nb: [{'*a, ' * 20}]")[0].data["b"] == [LONG] * 20
