import sys

import pytest

from tests.chaos.faults import KINDS, schedule
from tests.chaos.run import run, staged

SEED = 2


@pytest.mark.skipif(sys.platform != "linux", reason="the small disk needs a mount namespace")
@pytest.mark.timeout(400)
def test_each_kind_of_fault_breaks_no_promise(tmp_path):
    with staged(tmp_path, SEED) as stage:
        assert run(stage, SEED, schedule(SEED, len(KINDS), pace_s=1), clients=12).findings == []
