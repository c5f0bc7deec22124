import pytest

from followlab.core.errors import InputError


@pytest.mark.parametrize(
    ("options", "parameters", "message"),
    [
        ({}, {"sed": 1}, "no parameter 'sed'. Did you mean 'seed'"),
        ({}, {"idm": {"rat": 1}}, "no parameter 'idm.rat'. Did you mean 'idm.rate'"),
        ({}, {"rate": 1}, "idm.rate, lstm.rate"),
        ({}, {"idm": {"rate": -1}}, "'idm.rate' cannot be -1: it should be greater than 0"),
        ({}, {"pairs": "humans"}, "Did you mean 'human'"),
        ({}, {"name": "../up"}, "a name becomes a folder"),
        ({}, {"env": "dmeo"}, "no source 'dmeo'.*Did you mean 'demo'"),
        ({}, {"drivers_from": "nobody"}, "no outputs of that name"),
        ({}, {"drivers_from": "demo"}, "this run's own name"),
        ({"pipeline_names": ["train_imd"]}, {}, "no pipeline 'train_imd'. Did you mean 'train_idm'"),
        ({"to_outputs": ["evnts"]}, {}, "no dataset 'evnts'. Did you mean 'events'"),
        ({"node_names": ["ingest"], "tags": ["pages"]}, {}, "no nodes"),
        ({"load_versions": {"events": "2020-01-01T00.00.00.000Z"}}, {}, "would mix results"),
    ],
)
def test_a_mistake_stops_the_run_before_any_work(toy, options, parameters, message):
    with pytest.raises(InputError, match=message):
        toy.run(options, **parameters)
    assert [path.name for path in toy.out.iterdir()] == ["01_raw"]


def test_broken_yaml_is_named(toy):
    toy.edit("conf/demo/parameters.yml", "Demo", "[Demo")
    with pytest.raises(InputError, match="conf/demo/parameters.yml"):
        toy.run()


def test_a_bug_keeps_its_traceback(toy):
    toy.edit("src/toy/step.py", "len(values)", "0")
    with pytest.raises(ZeroDivisionError):
        toy.run()
    assert toy.last_run().status == "failed"


def test_a_file_that_a_users_module_leaves_open_is_still_written(toy):
    toy.edit("src/toy/idm.py", "def learn", "LOG = open('mine.txt', 'w')\nLOG.write('kept')\ndef learn")
    toy.start().communicate()
    assert (toy.folder / "mine.txt").read_text() == "kept"
