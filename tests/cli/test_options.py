import pytest


@pytest.mark.parametrize("words", [("eval", "--min-pass"), ("topics", "--threshold")])
@pytest.mark.parametrize("value", ["nan", "1.5"])
def test_a_share_is_a_number_from_0_to_1(project, words, value):
    assert words[1] in project.run(*words, value, code=2).output
