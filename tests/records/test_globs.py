import pytest

from memtool.records.globs import governs


@pytest.mark.parametrize(
    ("globs", "path", "expected"),
    [
        (("src/api/**",), "src/api/v2/users.py", True),
        (("src/api/**",), "src/apiary/users.py", False),
        (("src/api/**",), "src/api", True),
        (("src/api",), "./src/api/users.py", True),
        (("./src/*.py",), "src\\main.py", True),
        (("src/*.py",), "src/deep/main.py", False),
        (("*.sql",), "db/seed.sql", True),
        (("web/**/*.{ts,tsx}",), "web/App.tsx", True),
        (("src/**", "!src/vendor/**"), "src/vendor/lib.py", False),
        (("!", "[z-a]", "*.py"), "a.py", True),
        ((), "a.py", False),
    ],
)
def test_governs(globs, path, expected):
    assert governs(globs, [path]) is expected


def test_a_glob_of_endless_braces_costs_the_others_nothing():
    assert governs(("{a,b}" * 2000, "*.py"), ["x.py"])
