"""The settings of the morning report and its addresses."""

import pytest

from claimflow.errors import InputError
from claimflow.orchestration import notify
from claimflow.orchestration.scheduler import deployments
from claimflow.settings import as_variables, load_settings


def test_the_hour_and_the_zone_reach_the_schedule(home):
    home.mkdir()
    (home / "claimflow.toml").write_text('morning_time = 08:30:00\ntimezone = "Asia/Shanghai"')
    (one,) = deployments(load_settings())["morning"].schedules
    assert (one.schedule.cron, one.schedule.timezone) == ("30 8 * * *", "Asia/Shanghai")


@pytest.mark.parametrize("wrong", [{"morning_time": "25:00"}, {"timezone": "Shanghai"}])
def test_a_wrong_hour_or_zone_is_refused(wrong):
    with pytest.raises(InputError, match="such as"):
        load_settings(**wrong)


def test_addresses_are_a_secret_list_that_reaches_a_child(monkeypatch):
    addresses = [
        "feishu://s3cret-token",
        "mailto://a:s3cret@mail.example?to=b@x.example,c@x.example",
    ]
    for written in (addresses, ",".join(addresses)):
        settings = load_settings(notify=written)
        assert "s3cret" not in repr(settings)
        monkeypatch.setenv("CLAIMFLOW_NOTIFY", as_variables(settings)["CLAIMFLOW_NOTIFY"])
        feishu, mail = notify.services(load_settings())
        assert (str(feishu.service_name), len(mail.targets)) == ("Feishu", 2)
    with pytest.raises(InputError, match="address 2 is not") as refused:
        notify.services(load_settings(notify=[addresses[0], "nothing://s3cret"]))
    assert "s3cret" not in str(refused.value)
