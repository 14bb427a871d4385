from memtool.store.git import OfflineGit


def test_a_tag_of_the_same_name_does_not_rename_the_branch(project):
    project.commit()
    project.git("switch", "-c", "release")
    project.git("tag", "release")
    assert OfflineGit(project.root).branch() == "release"
