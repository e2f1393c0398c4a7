import pytest


@pytest.mark.parametrize("installation", ["postgres"], indirect=True)
def test_jobs_and_admins_take_locks_in_the_order_that_rules_out_deadlock(installation):
    installation.run("project", "list")
    outcomes = installation.call("tests.system.lock_order:main")
    assert [action for action, keeps_order in outcomes.items() if not keeps_order] == []
