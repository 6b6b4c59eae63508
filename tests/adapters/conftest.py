import subprocess

import pytest


@pytest.fixture
def repositories(tmp_path):
    """The repositories shop and blog, and shop-fix, a worktree of the first."""
    git = ["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.org", "-c", "commit.gpgsign=false"]
    for step in ("init shop", "init blog", "-C shop commit --allow-empty -m Start", "-C shop worktree add ../shop-fix"):
        subprocess.run([*git, *step.split()], cwd=tmp_path, capture_output=True, check=True)
    return tmp_path / "shop", tmp_path / "shop-fix", tmp_path / "blog"
