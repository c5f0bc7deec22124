import shutil
import socket
import sysconfig

import pytest
import yaml

from tests.released.folders import append, example, inside, shell
from tests.released.small import BUDGETS, cut_demo

NETWORK = """<net version="1.20">
  <location netOffset="0,0" convBoundary="0,0,600,0" origBoundary="0,0,600,0" projParameter="!"/>
  <edge id="road" from="start" to="end">
    <lane id="road_0" index="0" speed="12" length="600" shape="0,0 600,0"/>
  </edge>
  <junction id="start" type="dead_end" x="0" y="0" incLanes="" intLanes="" shape="0,0"/>
  <junction id="end" type="dead_end" x="600" y="0" incLanes="road_0" intLanes="" shape="600,0"/>
</net>
"""
ROUTES = """<routes>{types}
  <route id="ahead" edges="road"/>
  <flow id="car" type="{type}" route="ahead" begin="0" period="3" number="4" departSpeed="10"/>
</routes>
"""
SCENARIO = """<configuration>
  <net-file value="my.net.xml"/> <route-files value="scenario.rou.xml"/>
</configuration>
"""


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost", socket.gethostname()):
            pytest.fail(f"an example asked for {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture(scope="session")
def first_runs(tmp_path_factory):
    """A new working folder with small budgets and the manual's own models, after a run of everything."""
    folder = tmp_path_factory.mktemp("released") / "thesis"
    with inside(folder.parent):
        shell("followlab init thesis")
    cut_demo(folder, "freeway_1.parquet", seconds=30)
    (folder / "my_models.py").write_text(example("architecture.md", "python"))
    append(folder / "conf/base/parameters.yml", yaml.safe_dump(BUDGETS) + example("architecture.md", "yaml"))
    with inside(folder):
        for arguments in ("--pipeline=train_speed_match", "", "--pipeline=export"):
            shell(f"kedro run {arguments}")
    return folder


@pytest.fixture
def folder(first_runs, tmp_path):
    """A copy of that folder to work in."""
    with inside(shutil.copytree(first_runs, tmp_path / "thesis")) as copy:
        yield copy


@pytest.fixture
def sumo_files(folder, monkeypatch):
    """What the SUMO examples take as given: four cars on a straight road, and `sumo` on the path."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=":")
    (folder / "my.net.xml").write_text(NETWORK)
    (folder / "my.rou.xml").write_text(ROUTES.format(types="", type="idm-all-seed0"))
    (folder / "scenario.rou.xml").write_text(ROUTES.format(types='<vType id="car" length="5"/>', type="car"))
    for name in ("my", "scenario"):
        (folder / f"{name}.sumocfg").write_text(SCENARIO)
